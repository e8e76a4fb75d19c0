package io.sluice.planner.statistic;

import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.UserAggregate;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code MERGE_AGG(object)}: every key of the objects, each with its last value. */
public enum MergedObjects implements UserAggregate<MergedObjects.Entries> {
  MERGE_AGG;

  /** The entries so far, with their size, so that a row costs only its own. */
  public static final class Entries {
    private final Map<Object, @Nullable Object> values = new LinkedHashMap<>();
    private long bytes = ValueSizes.estimate(Map.of());

    private Entries with(Map<?, ?> object) {
      object.forEach(
          (key, value) -> {
            bytes +=
                values.containsKey(key)
                    ? ValueSizes.estimate(value) - ValueSizes.estimate(values.get(key))
                    : ValueSizes.estimate(Arrays.asList(key, value));
            values.put(key, value);
          });
      return this;
    }
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    if (!argumentTypes.equals(List.of(DataType.ANY))) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          "MERGE_AGG takes one object; in MEASURES, write a typed one as"
              + " PARSE_JSON(TO_JSON(value))");
    }
    return DataType.ANY;
  }

  @Override
  public Entries start(List<DataType> argumentTypes) {
    return new Entries();
  }

  @Override
  public Entries add(Entries state, List<Object> arguments) {
    return arguments.get(0) instanceof Map<?, ?> object ? state.with(object) : state;
  }

  @Override
  public Entries merge(Entries state, Entries later) {
    return state.with(later.values);
  }

  @Override
  public Object result(Entries state) {
    return new LinkedHashMap<>(state.values);
  }

  @Override
  public byte[] toBytes(Entries state) {
    StateWriter writer = new StateWriter();
    // As a list, which keeps the order of the keys.
    writer.writeValue(
        state.values.entrySet().stream()
            .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
            .toList());
    return writer.toBytes();
  }

  @Override
  public Entries fromBytes(byte[] bytes) {
    List<?> saved = new StateReader(bytes).readList();
    Map<Object, @Nullable Object> object = new LinkedHashMap<>();
    for (int index = 0; index < saved.size(); index += 2) {
      object.put(saved.get(index), saved.get(index + 1));
    }
    return new Entries().with(object);
  }

  @Override
  public boolean dependsOnOrder() {
    return true;
  }

  @Override
  public long estimateBytes(Entries state) {
    return state.bytes;
  }
}
