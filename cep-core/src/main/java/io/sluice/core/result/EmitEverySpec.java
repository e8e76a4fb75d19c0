package io.sluice.core.result;

import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.Keys;
import io.sluice.core.text.Units;
import java.util.List;

/**
 * EMIT_EVERY: thins a result out to the latest row of each key in each period of the wall clock.
 * Input and output have the columns {@code fields}. Periods are aligned to the epoch, and the host
 * tells their ends through {@link Operator#onWallClock}. Each gives one update, as does the end of
 * the input. Its rows are points at the latest start so far, or at the CTI if that is later.
 *
 * <p>A removal that is the first row of its key in a period is given, before the rows that enter. A
 * later one is not, and if it has the values of the key's latest row, neither is that row. So a
 * result with at most one row for each key goes from one period's end to the next in one step.
 */
public record EmitEverySpec(long periodMillis, List<Integer> keyColumns, List<Field> fields)
    implements OperatorSpec {
  public EmitEverySpec {
    if (periodMillis <= 0) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY, "The period of EMIT_EVERY must be longer than 0, such as '1s'");
    }
    keyColumns = List.copyOf(keyColumns);
    fields = List.copyOf(fields);
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new EmitEveryOperator(this, context, output);
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    return StateDescriptor.of("emit-every", 1, inputs)
        .with("columns", rows.columns())
        .with("key", rows.columns(keyColumns))
        .with("period", periodMillis)
        .giving(fields);
  }

  @Override
  public Sharding sharding() {
    return Sharding.by(fields, keyColumns);
  }

  @Override
  public String explain() {
    return "EmitEvery "
        + Units.DURATION.format(periodMillis)
        + " by "
        + Keys.names(fields, keyColumns);
  }
}
