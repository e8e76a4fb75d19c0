package io.sluice.connectors.registry;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A schema as a registry holds it.
 *
 * @param type {@code AVRO}, {@code PROTOBUF} or {@code JSON}
 * @param references the schemas that it uses, by the names that it has for them
 */
record SchemaText(String type, String text, Map<String, SchemaText> references) {

  /** The texts of all that it uses, at any depth and by name, each after those that it uses. */
  Map<String, String> allReferences() {
    Map<String, String> all = new LinkedHashMap<>();
    collectInto(all);
    return all;
  }

  private void collectInto(Map<String, String> all) {
    references.forEach(
        (name, schema) -> {
          if (!all.containsKey(name)) {
            schema.collectInto(all);
            all.put(name, schema.text);
          }
        });
  }
}
