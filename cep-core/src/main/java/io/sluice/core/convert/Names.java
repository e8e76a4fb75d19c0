package io.sluice.core.convert;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds fields by their names, ignoring case. */
public final class Names {
  private static final String IF_SENT = " (if sent)";

  private Names() {}

  /**
   * The name of a schemaless field that tells a null from a missing key. It is an array of the
   * key's one value, and NULL in an event that lacks the key.
   */
  public static String ifSent(String key) {
    return key + IF_SENT;
  }

  public static boolean isIfSent(String field) {
    return field.endsWith(IF_SENT);
  }

  /** The key that a schemaless field reads. */
  public static String keyOf(String field) {
    return isIfSent(field) ? field.substring(0, field.length() - IF_SENT.length()) : field;
  }

  /** Equal for names that differ only in case. */
  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** As a query reads an object: by the exact name, or else the first key that differs in case. */
  public static @Nullable Object member(Map<?, ?> object, String name) {
    if (object.containsKey(name)) {
      return object.get(name);
    }
    for (Map.Entry<?, ?> entry : object.entrySet()) {
      if (name.equalsIgnoreCase((String) entry.getKey())) {
        return entry.getValue();
      }
    }
    return null;
  }

  /**
   * As a decoder fills a column: by the exact name, or else the last key that differs only in case.
   */
  static @Nullable Object lookUp(Map<?, ?> values, String name) {
    Object found = values.get(name);
    if (found != null || values.containsKey(name)) {
      return found;
    }
    String folded = fold(name);
    for (Map.Entry<?, ?> entry : values.entrySet()) {
      if (fold(String.valueOf(entry.getKey())).equals(folded)) {
        found = entry.getValue();
      }
    }
    return found;
  }
}
