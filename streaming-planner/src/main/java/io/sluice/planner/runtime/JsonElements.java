package io.sluice.planner.runtime;

import static io.sluice.core.convert.Casts.describe;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What UNNEST makes rows of, where it is given no ARRAY. JSON text stands for the value in it. */
public final class JsonElements {
  private JsonElements() {}

  /** The elements of an array, or for each entry of an object one with its key and value. */
  public static @Nullable List<?> of(Object given) {
    Object value = JsonTrees.parsed(given);
    if (value instanceof Map<?, ?> object) {
      return object.entrySet().stream().map(JsonElements::asObject).toList();
    }
    return value == null ? null : DynamicValues.toArray(value);
  }

  /** The entries of an object, each as a STRUCT. */
  public static @Nullable List<?> entriesOf(Object given) {
    Object value = JsonTrees.parsed(given);
    if (value instanceof Map<?, ?> object) {
      return object.entrySet().stream()
          .map(entry -> Nested.list(entry.getKey(), entry.getValue()))
          .toList();
    }
    if (value != null) {
      throw DynamicValues.misfit(
          describe(value) + " has no keys and values; for an array, name one column after UNNEST");
    }
    return null;
  }

  static Map<String, @Nullable Object> asObject(Map.Entry<?, ?> entry) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    object.put("key", entry.getKey());
    object.put("value", entry.getValue());
    return object;
  }
}
