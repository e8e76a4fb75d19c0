package io.sluice.core.batch;

import io.sluice.core.spi.Bytes;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Estimates the heap that boxed values hold, for the limits on buffers and state. */
public final class ValueSizes {
  private static final long REFERENCE = 4;
  private static final long BOX = 16;
  private static final long OBJECT_WITH_ARRAY = 40;

  private ValueSizes() {}

  public static long estimate(@Nullable Object value) {
    if (value instanceof String text) {
      return REFERENCE + OBJECT_WITH_ARRAY + text.length();
    }
    if (value instanceof Bytes bytes) {
      return REFERENCE + OBJECT_WITH_ARRAY + bytes.length();
    }
    if (value instanceof List<?> list) {
      long bytes = REFERENCE + OBJECT_WITH_ARRAY;
      for (Object element : list) {
        bytes += estimate(element);
      }
      return bytes;
    }
    if (value instanceof Map<?, ?> map) {
      long bytes = REFERENCE + OBJECT_WITH_ARRAY;
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        bytes += OBJECT_WITH_ARRAY + estimate(entry.getKey()) + estimate(entry.getValue());
      }
      return bytes;
    }
    if (value instanceof BigDecimal) {
      return REFERENCE + OBJECT_WITH_ARRAY;
    }
    return value == null ? REFERENCE : REFERENCE + BOX;
  }
}
