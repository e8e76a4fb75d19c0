package io.sluice.connectors.table.lookup;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts keys in a form in which those that SQL calls equal are equal. */
final class LookupKeys {
  private LookupKeys() {}

  /** Nothing for a key with a NULL, which equals no other. */
  static Optional<List<Object>> normalize(List<? extends @Nullable Object> key) {
    List<Object> parts = new ArrayList<>(key.size());
    for (Object part : key) {
      if (part == null) {
        return Optional.empty();
      }
      if (part instanceof BigDecimal decimal) {
        parts.add(decimal.stripTrailingZeros());
      } else if (part instanceof Double number && number == 0) {
        parts.add(0.0);
      } else {
        parts.add(part);
      }
    }
    return Optional.of(parts);
  }
}
