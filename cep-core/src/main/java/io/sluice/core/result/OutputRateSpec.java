package io.sluice.core.result;

import io.sluice.core.keyed.StateTtl;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.core.state.ValueKey;
import io.sluice.core.text.Units;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Esper's output clause. Its periods are of the stream's time or of a number of events, and start
 * at the first row. Each gives one update at its end, as does the end of the input. The columns
 * stay.
 *
 * @param amount a number of events if it {@code countsEvents}, and otherwise of milliseconds. Those
 *     that enter and those that leave are counted apart.
 * @param changes those that the reader wants; rows that leave stay marked so
 */
public record OutputRateSpec(
    Mode mode, long amount, boolean countsEvents, ChangeSelectionSpec changes, Input input)
    implements OperatorSpec {
  public static final int NO_CONDITION = -1;

  /** What a period gives. */
  public enum Mode {
    /** All its rows. */
    DEFAULT,
    /** As DEFAULT, and a row for each key that had none. Of a group it gives only the last. */
    ALL,
    /**
     * Its first update, at once. With keys, each key's period starts at the update that it gave.
     */
    FIRST,
    /** The last of its rows for each key. */
    LAST,
    /** The rows that are in the result at its end. */
    SNAPSHOT
  }

  /**
   * The rows that are thinned out.
   *
   * @param ofGroups whether a row stands for a group and not for an event
   * @param removals whether rows also leave
   * @param aggregates how many of the last columns hold the values of the row's group
   * @param condition a BOOLEAN column; a row in which it is not true is only counted
   * @param ttl see {@link StateTtl}
   */
  public record Input(
      List<Field> fields,
      List<Integer> keys,
      boolean ofGroups,
      boolean removals,
      int aggregates,
      int condition,
      long ttl)
      implements Serializable {
    ValueKey keyOf(List<?> row) {
      return new ValueKey(keys.stream().<@Nullable Object>map(row::get).toList());
    }

    boolean admits(List<?> row) {
      return condition == NO_CONDITION || Boolean.TRUE.equals(row.get(condition));
    }

    List<?> withoutAggregates(List<?> row) {
      return row.subList(0, row.size() - aggregates);
    }

    /** An event's row with the values that its group has in a later row. */
    List<?> updated(List<?> row, List<?> later) {
      List<@Nullable Object> values = new ArrayList<>(later);
      Collections.copy(values, withoutAggregates(row));
      return values;
    }

    /** When a key that is touched at this time is forgotten. */
    long expiry(long time) {
      return ttl == StateTtl.FOREVER || time > Long.MAX_VALUE - ttl
          ? Operator.NO_DEADLINE
          : time + ttl;
    }
  }

  boolean gives(boolean removal) {
    return changes != (removal ? ChangeSelectionSpec.ISTREAM : ChangeSelectionSpec.RSTREAM);
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new OutputRateOperator(this, context, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    return StateDescriptor.of("output-rate", 1, inputs)
        .with("columns", rows.columns())
        .with("key", rows.columns(input.keys))
        .with("OUTPUT", mode, amount, countsEvents)
        .with("form of result", input.ofGroups, input.removals, input.aggregates)
        .with("TTL", input.ttl)
        .giving(input.fields);
  }

  @Override
  public String explain() {
    return "Output "
        + (mode == Mode.DEFAULT ? "" : mode + " ")
        + "every "
        + (countsEvents ? amount + " events" : Units.DURATION.format(amount))
        + (input.keys.isEmpty() ? "" : " by " + Keys.names(input.fields, input.keys));
  }
}
