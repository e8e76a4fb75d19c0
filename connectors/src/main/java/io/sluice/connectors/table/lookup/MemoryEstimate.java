package io.sluice.connectors.table.lookup;

import io.sluice.core.spi.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Estimates the memory that boxed values hold. */
final class MemoryEstimate {
  private static final int OBJECT = 24;
  private static final int ENTRY = 128;

  private MemoryEstimate() {}

  static int ofEntry(List<?> key, Matches matches) {
    long bytes = ENTRY + of(key) + of(matches.rows()) + of(matches.failure().orElse(null));
    return (int) Math.min(bytes, Integer.MAX_VALUE);
  }

  static long of(@Nullable Object value) {
    if (value instanceof String text) {
      return 2L * (OBJECT + text.length());
    }
    if (value instanceof Bytes bytes) {
      return 2L * OBJECT + bytes.length();
    }
    if (value instanceof List<?> list) {
      return 2L * OBJECT + list.stream().mapToLong(MemoryEstimate::of).sum();
    }
    return OBJECT;
  }
}
