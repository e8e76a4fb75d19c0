package io.sluice.core.result;

import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.core.text.Units;
import java.util.List;

/**
 * Thins out rows that only enter, by periods of the stream's time or by their number. The periods
 * start at the first row. Each gives one update at its end, as does the end of the input.
 *
 * @param amount a number of rows if it {@code countsRows}, and otherwise of milliseconds
 * @param inTimeOrder false for the rows of a grouping, of which the last to come is the latest
 */
public record OutputRateSpec(
    Mode mode,
    long amount,
    boolean countsRows,
    boolean inTimeOrder,
    List<Integer> keys,
    List<Field> fields)
    implements OperatorSpec {
  /** What a period gives. */
  public enum Mode {
    /** Its first row, at once. With keys, each key's period starts at the row that it gave. */
    FIRST,
    /** All its rows. */
    EACH,
    /** All its rows, or if it has none the latest before. */
    EACH_OR_LATEST,
    /** The last of its rows for each key. */
    LAST,
    /** The latest row of each key that there has been. */
    LATEST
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
        .with("key", rows.columns(keys))
        .with("OUTPUT", mode, amount, countsRows)
        .giving(fields);
  }

  @Override
  public String explain() {
    return "Output "
        + mode
        + " every "
        + (countsRows ? amount + " rows" : Units.DURATION.format(amount))
        + (keys.isEmpty() ? "" : " by " + Keys.names(fields, keys));
  }
}
