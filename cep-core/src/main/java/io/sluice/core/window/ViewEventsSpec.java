package io.sluice.core.window;

import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import java.util.List;

/**
 * Makes the changes of a view into points at the time in one of its columns, so that a window can
 * be cut from them. A row that enters behind the column's time is late. One that leaves by the
 * view's retention, which has {@link Batch#NO_ARRIVAL}, stays an event.
 *
 * @param changing whether rows also leave for other reasons. Each is then held until the time has
 *     passed it, and given as it is by then.
 */
public record ViewEventsSpec(List<Field> input, int column, ColumnTime time, boolean changing)
    implements OperatorSpec {
  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new ViewEventsOperator(this, false, context, output);
  }

  /** An operator that passes the changes of rows which the time has passed on, marked late. */
  public Operator createCorrecting(OperatorContext context, Receiver output) {
    return new ViewEventsOperator(this, true, context, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    return StateDescriptor.of("view-events", 1, inputs)
        .with("time", rows.columns().get(column))
        .with("columns", changing ? rows.columns() : List.of())
        .passing(rows.columns());
  }

  @Override
  public String explain() {
    return "Take the "
        + (changing ? "final " : "")
        + "rows as events at "
        + input.get(column).name();
  }
}
