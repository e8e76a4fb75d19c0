package io.sluice.connectors.registry;

import io.sluice.connectors.format.json.JsonFormat;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.core.convert.JsonText;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** JSON: the text follows the header. It needs no schema to be read, and may lack the header. */
final class JsonFraming implements Framing {
  private final JsonFormat plain = new JsonFormat();

  @Override
  public Codec codec(FormatContext context, SchemaRegistry registry) {
    Codec codec = plain.define(context);
    return writer -> {
      Decoder decoder = codec.newDecoder(writer);
      return payload ->
          decoder.decode(Framing.hasHeader(payload) ? Framing.withoutHeader(payload) : payload);
    };
  }

  @Override
  public Writing writing(FormatContext context) {
    Map<String, Object> schema = new LinkedHashMap<>();
    schema.put("$schema", "http://json-schema.org/draft-07/schema#");
    schema.put("type", "object");
    addProperties(context.declaredColumns(), schema);
    return new Writing(
        new SchemaText("JSON", JsonText.of(schema), Map.of()), plain.encoder(context));
  }

  /** The object is closed, since only then does a registry take a new column as compatible. */
  private static void addProperties(List<Field> fields, Map<String, Object> schema) {
    Map<String, Object> properties = new LinkedHashMap<>();
    fields.forEach(field -> properties.put(field.name(), schemaOf(field.type())));
    schema.put("properties", properties);
    schema.put("additionalProperties", false);
  }

  private static Map<String, Object> schemaOf(DataType type) {
    Map<String, Object> schema = new LinkedHashMap<>();
    String name =
        switch (type.kind()) {
          case BOOLEAN -> "boolean";
          case TINYINT, SMALLINT, INTEGER, BIGINT -> "integer";
          case FLOAT, DECIMAL -> "number";
          case STRING, BYTEA, DATETIME, DATE, TIME -> "string";
          case ARRAY -> "array";
          case STRUCT -> "object";
          case ANY -> null;
        };
    if (name != null) {
      schema.put("type", List.of(name, "null"));
    }
    if (type.kind() == TypeKind.ARRAY) {
      schema.put("items", schemaOf(type.element()));
    } else if (type.kind() == TypeKind.STRUCT) {
      addProperties(type.fields(), schema);
    }
    return schema;
  }
}
