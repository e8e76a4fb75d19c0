package io.sluice.connectors.convert;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The one meaning of "ignoring case" for the names of fields. */
public final class Names {
  private Names() {}

  /** Equal for names that differ only in case. */
  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** The value under the exact name, or else under the last key that differs only in case. */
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
