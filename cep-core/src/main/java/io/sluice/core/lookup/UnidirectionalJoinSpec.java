package io.sluice.core.lookup;

import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.ProbeOrder;
import java.util.List;

/**
 * A temporal join whose table has a time, as a data window does. Both inputs are taken in order of
 * time once the lower CTI has reached them; see {@link ProbeOrder}. A late event meets the table as
 * it is at the CTI that the event met, and stays late.
 *
 * @param probe the join, as if the events were at port 0
 * @param order unless ties are broken as the rows came, the table is at port 0 and the events are
 *     at port 1, since a host gives an entry to the scans of its stream in the order of their ports
 */
public record UnidirectionalJoinSpec(TemporalJoinSpec probe, ProbeOrder.Rules order)
    implements OperatorSpec {
  public int eventPort() {
    return order.ties() == ProbeOrder.Ties.AS_THEY_CAME ? 0 : 1;
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new UnidirectionalJoinOperator(this, context, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage events = inputs.get(eventPort());
    List<ColumnLineage> table = inputs.get(1 - eventPort()).columns();
    List<ColumnLineage> columns = probe.describeOutput(events, table);
    return StateDescriptor.of("unidirectional-join", 1, inputs)
        .with("columns", events.columns())
        .with("table columns", table)
        .with("key", probe.join().leftKeys(), probe.join().rightKeys())
        .with("order", order.ties())
        .with("pinned rows", probe.pinning())
        .with(
            "pinned columns",
            probe.pinning() == TemporalJoinSpec.Pinning.NONE ? List.of() : columns)
        .passing(columns);
  }

  @Override
  public String explain() {
    return "Unidirectional join "
        + probe.join().explain()
        + PartnerSummary.explain(probe.summary());
  }
}
