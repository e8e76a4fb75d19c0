package io.sluice.core.time;

import io.sluice.core.convert.Times;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import io.sluice.core.text.Units;
import java.util.List;
import java.util.Objects;

/**
 * Gives the rows of a derived stream a time of their own. Each becomes a point at the time in one
 * of its columns and passes a {@link TimeGate}, whose CTI takes the place of the input's. Input:
 * rows that only enter. The columns pass unchanged, but for a time that is adjusted.
 *
 * @param arrivesAtStart whether the input is on processing time, so that its starts and CTIs are
 *     the wall clock
 */
public record EventTimeSpec(
    String stream,
    List<Field> input,
    int column,
    TimePolicy policy,
    Times times,
    boolean arrivesAtStart)
    implements OperatorSpec {
  @Override
  public EventTimeAssigner create(OperatorContext context, Receiver output) {
    return new EventTimeAssigner(this, context, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    List<ColumnLineage> columns = inputs.get(0).columns();
    return StateDescriptor.of("event-time", 1, inputs)
        .with(
            "time",
            columns.get(column),
            Objects.requireNonNullElse(times.givenUnit(), Times.Unit.MS))
        .passing(columns);
  }

  @Override
  public String explain() {
    return "Take the time of %s from %s, with CTI_DELAY %s%s"
        .formatted(
            stream,
            input.get(column).name(),
            Units.DURATION.format(policy.ctiDelay()),
            policy.latePolicy() == LatePolicy.PASS
                ? ""
                : " and LATE_POLICY " + policy.latePolicy());
  }
}
