package io.sluice.core.datawindow;

import io.sluice.core.batch.Batch;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import java.util.List;

/**
 * A data window. Input: events with the columns {@code input}, which only enter, taken in order of
 * time once the CTI has reached them; end edges are skipped. A late one enters when it comes,
 * unless it has expired or is older than the event that {@code unique} has for its key. Output: the
 * same columns, as updates whose removals come first, both kinds in event order; see {@link
 * DataWindow.Intersection} for an event that does not stay. Each row is a point at the time of its
 * update, so a query that reads an event's own time must carry it in a column. At the end of the
 * input, the window keeps what it holds.
 *
 * <p>The {@link Batch#arrival} of a row is that of the event that caused its update, or {@link
 * Batch#NO_ARRIVAL} if the clock did.
 *
 * <p>A later operator knows a leaving row only by its values. If it depends on order, as {@code
 * FIRST_VALUE} does, the window's key columns must be among its input.
 */
public record DataWindowSpec(DataWindow window, List<Field> input) implements OperatorSpec {
  public static final int VERSION = 1;

  public DataWindowSpec {
    input = List.copyOf(input);
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return create(List.of(), context, output);
  }

  /** A time window may split its events by some columns, though it has no key. */
  public Operator create(List<Integer> shardKey, OperatorContext context, Receiver output) {
    if (window instanceof DataWindow.Length length) {
      return new LengthOperator(this, length.size(), context, output);
    }
    if (window instanceof DataWindow.Time time) {
      return new TimeOperator(this, time.millis(), shardKey, context, output);
    }
    if (window instanceof DataWindow.LengthBatch batch) {
      return new LengthBatchOperator(this, batch.size(), context, output);
    }
    if (window instanceof DataWindow.TimeBatch batch) {
      return new TimeBatchOperator(this, batch, context, output);
    }
    if (window instanceof DataWindow.TimeLengthBatch batch) {
      DataWindow.Intersection alone =
          new DataWindow.Intersection(List.of(new RetentionRule.Batched(batch)), List.of());
      return new IntersectionOperator(this, alone, context, output);
    }
    if (window instanceof DataWindow.Intersection rules) {
      return new IntersectionOperator(this, rules, context, output);
    }
    return new KeepingOperator(this, context, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return describe(inputs.get(0), window.keys());
  }

  /** For an operator that splits the window's events by other columns than its key. */
  public Lineage describe(Lineage rows, List<Integer> shardKey) {
    return StateDescriptor.of("data-window", VERSION, List.of(rows))
        .with("columns", rows.columns())
        .with("window", window.describe())
        .with("key", window.keys(), shardKey)
        .giving(input);
  }

  @Override
  public Sharding sharding() {
    return Sharding.by(input, window.keys());
  }

  @Override
  public String explain() {
    return "DataWindow " + window.explain(input);
  }
}
