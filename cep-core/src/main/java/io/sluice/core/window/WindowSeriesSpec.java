package io.sluice.core.window;

import io.sluice.core.keyed.StateTtl;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows each key from one fixed window's results to the next: it fills the windows in which a key
 * has no event, and computes the {@link SeriesFunction}s. Input: a row for each window and key, as
 * a {@link WindowAggregateSpec} gives it, with the keys first and the bounds last. Output: the
 * keys, a column for each value, and the bounds; each window is one update.
 *
 * <p>One row is followed by {@link OperatorContext#maxWindowsPerEvent} filled ones at most. With
 * {@link Fill#LINEAR} it gives a key's empty windows with its next row, so its rows are not in
 * order of time, and it cannot be saved.
 *
 * @param ttl a key is forgotten for the windows that start this long after its last one has ended
 * @param fillsBefore the windows that the CTI passes, and at the end of the input those that it is
 *     in, are filled if they start before this time. Those before a row's window always are.
 */
public record WindowSeriesSpec(
    Window.Fixed window,
    List<Field> input,
    int keyCount,
    List<Value> values,
    Fill fill,
    long ttl,
    long fillsBefore)
    implements OperatorSpec {
  /** For {@link #fillsBefore}. */
  public static final long UP_TO_LAST_ROW = Long.MIN_VALUE;

  /**
   * An output column.
   *
   * @param column the input column that it repeats, or that has the function's {@link
   *     SeriesAggregate}
   * @param constant what {@link Fill#CONSTANT} gives
   */
  public record Value(
      Field field, int column, @Nullable SeriesFunction function, @Nullable Object constant)
      implements Serializable {}

  public WindowSeriesSpec {
    input = List.copyOf(input);
    values = List.copyOf(values);
  }

  public List<Field> outputFields() {
    List<Field> fields = new ArrayList<>(input.subList(0, keyCount));
    values.forEach(value -> fields.add(value.field()));
    return WindowOutput.withBounds(fields);
  }

  List<Integer> keys() {
    return IntStream.range(0, keyCount).boxed().toList();
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return createCorrecting(0, context, output);
  }

  /**
   * For an input that corrects its closed windows, as {@link WindowSpec#createCorrecting} says. So
   * does this operator, which is a {@link WindowTable.User}.
   */
  public Operator createCorrecting(long reach, OperatorContext context, Receiver output) {
    return new WindowSeriesOperator(this, reach, context, output);
  }

  @Override
  public Sharding sharding() {
    return Sharding.by(input, keys(), Sharding.picked(keys()));
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return StateDescriptor.of("window-series", 1, inputs)
        .with("window", window.describe())
        .with("columns", inputs.get(0).columns())
        .with("key", keys())
        .with(
            "functions",
            values.stream().map(each -> Arrays.asList(each.function(), each.column())).toList())
        .giving(outputFields());
  }

  @Override
  public String explain() {
    return "WindowSeries by %s: %s%s%s"
        .formatted(
            Keys.names(input, keys()),
            values.stream().map(value -> value.field().name()).collect(Collectors.joining(", ")),
            fill == Fill.NONE ? "" : ", FILL " + fill,
            StateTtl.explain(ttl));
  }
}
