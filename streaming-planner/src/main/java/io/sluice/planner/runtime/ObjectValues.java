package io.sluice.planner.runtime;

import io.sluice.core.batch.RowMemory;
import io.sluice.core.batch.Values;
import io.sluice.core.convert.Casts;
import io.sluice.core.convert.JsonText;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The functions on objects. Each takes an object or JSON text, and changes none of its arguments.
 * Keys are data, so their case counts.
 */
public final class ObjectValues {
  private ObjectValues() {}

  public static @Nullable List<?> keys(Object object) {
    return listOf(object, Map.Entry::getKey);
  }

  public static @Nullable List<?> values(Object object) {
    return listOf(object, Map.Entry::getValue);
  }

  public static @Nullable List<?> items(Object object) {
    return listOf(object, entry -> Nested.list(entry.getKey(), entry.getValue()));
  }

  public static @Nullable List<?> pairs(Object object) {
    return listOf(object, JsonElements::asObject);
  }

  public static Object ofKeysAndValues(Object keys, Object values) {
    List<?> names = DynamicValues.toArray(keys);
    List<?> members = DynamicValues.toArray(values);
    if (names.size() != members.size()) {
      throw DynamicValues.misfit(
          "OBJECT has %d keys for %d values".formatted(names.size(), members.size()));
    }
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (int index = 0; index < names.size(); index++) {
      object.put(key(names.get(index)), members.get(index));
    }
    checkDepth(object, 0);
    return object;
  }

  public static Object ofItems(Object items) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (Object item : DynamicValues.toArray(items)) {
      if (item instanceof List<?> pair && pair.size() == 2) {
        object.put(key(pair.get(0)), pair.get(1));
      } else if (item != null) {
        throw DynamicValues.misfit("each element for ZIP must be an array of a key and a value");
      }
    }
    return object;
  }

  public static Object ofPairs(Object pairs) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (Object pair : DynamicValues.toArray(pairs)) {
      if (pair != null) {
        object.put(key(DynamicValues.field(pair, "key")), DynamicValues.field(pair, "value"));
      }
    }
    return object;
  }

  /** Keys and values take turns. A NULL value leaves its key out. */
  public static Object constructed(@Nullable Object... arguments) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int index = 0; index < arguments.length; index += 2) {
      Object value = arguments[index + 1];
      if (value != null) {
        checkDepth(value, 1);
        object.put(key(arguments[index]), value);
      }
    }
    return object;
  }

  /** The last of each key counts, and NULL is an empty object. */
  public static Object concatenated(@Nullable Object... objects) {
    Map<Object, @Nullable Object> all = new LinkedHashMap<>();
    for (Object given : objects) {
      Map<?, ?> object = toObject(given);
      if (object != null) {
        all.putAll(object);
      }
    }
    return all;
  }

  /** The first argument is the object, and each further one a key or an array of keys. */
  public static @Nullable Object erased(@Nullable Object... arguments) {
    Set<String> keys = namedKeys(arguments);
    return filtered(toObject(arguments[0]), entry -> !keys.contains(entry.getKey()));
  }

  /** With the arguments of {@link #erased}. */
  public static @Nullable Object picked(@Nullable Object... arguments) {
    Set<String> keys = namedKeys(arguments);
    return filtered(toObject(arguments[0]), entry -> keys.contains(entry.getKey()));
  }

  public static @Nullable Object withoutNulls(Object object) {
    return filtered(toObject(object), entry -> entry.getValue() != null);
  }

  /** NULL for text that does not begin as an object does. */
  public static @Nullable Object objectIn(Object text) {
    return ((String) text).stripLeading().startsWith("{") ? JsonTrees.parsed(text) : null;
  }

  /** The entries that differ from those {@code before}, each with a prefix to its key. */
  public static Object changed(Object prefix, @Nullable Object now, @Nullable Object before) {
    Map<?, ?> earlier = before instanceof Map<?, ?> object ? object : Map.of();
    Map<String, @Nullable Object> changes = new LinkedHashMap<>();
    if (now instanceof Map<?, ?> object) {
      RowMemory.reserve((long) object.size() * key(prefix).length());
      object.forEach(
          (key, value) -> {
            if (!Values.equal(value, earlier.get(key))) {
              changes.put(key(prefix) + key, value);
            }
          });
    }
    return changes;
  }

  /**
   * An event's document with some fields left out and others set. The arguments are the document,
   * the names to leave out, and then names and values in turn.
   */
  public static @Nullable String editedDocument(@Nullable Object... arguments) {
    if (!(arguments[0] instanceof String document)) {
      return null;
    }
    Map<String, String> members = JsonTrees.members(document);
    List<?> dropped = DynamicValues.toArray(Objects.requireNonNullElse(arguments[1], List.of()));
    dropped.stream().map(name -> keyFor(members, key(name))).toList().forEach(members::remove);
    for (int index = 2; index < arguments.length; index += 2) {
      members.put(keyFor(members, key(arguments[index])), JsonText.of(arguments[index + 1]));
    }
    StringJoiner text = new StringJoiner(",", "{", "}");
    members.forEach((key, value) -> text.add(JsonText.of(key) + ":" + value));
    return text.toString();
  }

  public static String text(Object value) {
    return JsonText.of(value);
  }

  /** The key that a name in a query reads, as {@link Names#member} finds it. */
  private static String keyFor(Map<String, String> members, String name) {
    return members.containsKey(name)
        ? name
        : members.keySet().stream().filter(name::equalsIgnoreCase).findFirst().orElse(name);
  }

  /** A recursive query could otherwise nest a value until no stack can walk it. */
  private static void checkDepth(@Nullable Object value, int around) {
    Collection<?> members =
        value instanceof Map<?, ?> object
            ? object.values()
            : value instanceof List<?> array ? array : null;
    if (members == null) {
      return;
    }
    JsonTrees.checkDepth(around + 1);
    for (Object member : members) {
      checkDepth(member, around + 1);
    }
  }

  private static Set<String> namedKeys(@Nullable Object[] arguments) {
    Set<String> keys = new HashSet<>();
    for (int index = 1; index < arguments.length; index++) {
      Object named = arguments[index];
      if (named != null) {
        Nested.asList(named).forEach(key -> keys.add(key(key)));
      }
    }
    return keys;
  }

  private static @Nullable Object filtered(
      @Nullable Map<?, ?> object, Predicate<Map.Entry<?, ?>> keeps) {
    if (object == null) {
      return null;
    }
    Map<Object, @Nullable Object> kept = new LinkedHashMap<>();
    for (Map.Entry<?, ?> entry : object.entrySet()) {
      if (keeps.test(entry)) {
        kept.put(entry.getKey(), entry.getValue());
      }
    }
    return kept;
  }

  private static @Nullable List<?> listOf(Object given, Function<Map.Entry<?, ?>, ?> element) {
    Map<?, ?> object = toObject(given);
    return object == null ? null : object.entrySet().stream().map(element).toList();
  }

  private static @Nullable Map<?, ?> toObject(@Nullable Object given) {
    Object value = given == null ? null : JsonTrees.parsed(given);
    if (value == null || value instanceof Map) {
      return (Map<?, ?>) value;
    }
    throw DynamicValues.misfit(Casts.describe(value) + " is not an object");
  }

  private static String key(@Nullable Object key) {
    if (key instanceof String text) {
      return text;
    }
    throw DynamicValues.misfit(
        "a key must be a text, and this is " + (key == null ? "NULL" : Casts.describe(key)));
  }
}
