package io.sluice.planner.sketch;

import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.UserAggregate;
import java.util.List;
import java.util.Map;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;
import org.jspecify.annotations.Nullable;

/**
 * {@code APPROX_COUNT_DISTINCT(x, ...)}, a BIGINT, from a HyperLogLog sketch of at most 16 KiB. The
 * standard error is under 1%. The same values give the same result in any order.
 */
public record ApproxCountDistinct() implements UserAggregate<Union> {
  private static final int LOG_BUCKETS = 14;
  private static final long BYTES_PER_SKETCH = 128;

  @Override
  public String name() {
    return "APPROX_COUNT_DISTINCT";
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    if (argumentTypes.isEmpty()) {
      throw new SluiceException(ErrorCode.INVALID_QUERY, name() + " needs an argument");
    }
    return DataType.BIGINT;
  }

  @Override
  public Union start(List<DataType> argumentTypes) {
    return new Union(LOG_BUCKETS);
  }

  @Override
  public Union add(Union state, List<Object> arguments) {
    if (arguments.size() == 1 && arguments.get(0) instanceof Long whole) {
      state.update(whole.longValue());
    } else if (arguments.size() == 1 && arguments.get(0) instanceof Double real && isWhole(real)) {
      state.update(real.longValue());
    } else {
      state.update(spell(arguments, new StringBuilder()).toString().toCharArray());
    }
    return state;
  }

  /** Text that is the same for equal values, and only for them; 1 and 1.0 are equal. */
  private static StringBuilder spell(@Nullable Object value, StringBuilder text) {
    if (value instanceof String string) {
      text.append(string.length()).append('\'').append(string);
    } else if (value instanceof List<?> list) {
      text.append('[');
      list.forEach(element -> spell(element, text));
    } else if (value instanceof Map<?, ?> map) {
      text.append('{');
      map.keySet().stream()
          .sorted(Values.ORDER)
          .forEach(key -> spell(map.get(key), spell(key, text)));
    } else {
      text.append(
          value instanceof Double real && isWhole(real) ? (Object) real.longValue() : value);
    }
    return text.append(';');
  }

  private static boolean isWhole(double value) {
    return value == Math.rint(value) && Math.abs(value) < 0x1p63;
  }

  @Override
  public Union merge(Union state, Union later) {
    state.update(later.getResult(TgtHllType.HLL_8));
    return state;
  }

  /** The library's default estimate is a little closer, but depends on the order of the values. */
  @Override
  public Object result(Union state) {
    return Math.round(state.getCompositeEstimate());
  }

  @Override
  public byte[] toBytes(Union state) {
    return state.toCompactByteArray();
  }

  @Override
  public Union fromBytes(byte[] bytes) {
    return Union.heapify(bytes);
  }

  @Override
  public long estimateBytes(Union state) {
    return BYTES_PER_SKETCH + state.getUpdatableSerializationBytes();
  }
}
