package io.sluice.planner.runtime;

import static io.sluice.core.convert.Casts.describe;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.runtime.JsonFunctions;
import org.jspecify.annotations.Nullable;

/** What UNNEST makes rows of, where it is given no ARRAY. JSON text stands for the value in it. */
public final class JsonElements {
  private JsonElements() {}

  /** The elements of an array, or for each entry of an object one with its key and value. */
  public static @Nullable List<?> of(Object given) {
    Object value = parsed(given);
    if (value instanceof Map<?, ?> object) {
      return object.entrySet().stream().map(JsonElements::asObject).toList();
    }
    return value == null ? null : DynamicValues.toArray(value);
  }

  /** The entries of an object, each as a STRUCT. */
  public static @Nullable List<?> entriesOf(Object given) {
    Object value = parsed(given);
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

  private static Map<String, @Nullable Object> asObject(Map.Entry<?, ?> entry) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    object.put("key", entry.getKey());
    object.put("value", entry.getValue());
    return object;
  }

  private static @Nullable Object parsed(Object value) {
    if (!(value instanceof String text)) {
      return value;
    }
    // Outside brackets, the parser would ignore whatever follows the first value.
    JsonFunctions.JsonValueContext json =
        JsonFunctions.jsonValueExpression("[" + JsonBounds.checked(text, null, false) + "]");
    if (!(json.obj instanceof List<?> values) || values.size() != 1) {
      throw DynamicValues.misfit(describe(text) + " is not an array or an object, nor JSON");
    }
    return boxed(values.get(0));
  }

  /** With its numbers as a schemaless field has them. */
  private static @Nullable Object boxed(@Nullable Object value) {
    if (value instanceof Map<?, ?> object) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
      object.forEach((key, member) -> copy.put(key, boxed(member)));
      return copy;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(JsonElements::boxed).toList();
    }
    return value instanceof BigInteger || value instanceof BigDecimal
        ? (Object) ((Number) value).doubleValue()
        : CalciteValues.box(value);
  }
}
