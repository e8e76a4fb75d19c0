package io.sluice.core.union;

import io.sluice.core.batch.Batch;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.operator.Stateful;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * UNION ALL of the ports 0 to {@code inputs - 1}, which have the same columns. Rows pass at once.
 * The CTI is the lowest of the inputs that have not ended, and the output ends when all have.
 */
public record UnionSpec(int inputs) implements OperatorSpec {
  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new Union(inputs, output);
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> branches) {
    List<ColumnLineage> columns = new ArrayList<>();
    for (ColumnLineage first : branches.get(0).columns()) {
      List<ColumnLineage> merged = new ArrayList<>();
      for (Lineage branch : branches) {
        merged.add(branch.columns().get(columns.size()).part(first.type(), "#" + merged.size()));
      }
      columns.add(ColumnLineage.of(first.type(), "union", merged));
    }
    return StateDescriptor.of("union", 1, branches).passing(columns);
  }

  @Override
  public Sharding sharding() {
    return Sharding.any(column -> Sharding.NO_ORIGIN);
  }

  @Override
  public String explain() {
    return "UnionAll of " + inputs;
  }

  private static final class Union implements Operator, Stateful {
    private final Receiver output;
    private final Port[] ports;

    Union(int inputs, Receiver output) {
      this.output = output;
      ports = new Port[inputs];
      Arrays.setAll(ports, Port::new);
    }

    @Override
    public Receiver input(int port) {
      return ports[port];
    }

    @Override
    public byte[] snapshot(int shard) {
      StateWriter state = new StateWriter();
      for (Port port : ports) {
        state.writeLong(port.cti);
        state.writeBoolean(port.ended);
      }
      return state.toBytes();
    }

    @Override
    public void restore(int shard, int version, byte[] saved) {
      StateReader state = new StateReader(saved);
      for (Port port : ports) {
        port.cti = Math.max(port.cti, state.readLong());
        port.ended |= state.readBoolean();
      }
    }

    private void passTimeOn() {
      Arrays.stream(ports)
          .filter(port -> !port.ended)
          .mapToLong(port -> port.cti)
          .min()
          .ifPresentOrElse(output::advance, this::end);
    }

    /** Open edges end at the last CTI, which must not be before any input's. */
    private void end() {
      output.advance(Arrays.stream(ports).mapToLong(port -> port.cti).max().orElseThrow());
      output.finish();
    }

    private final class Port implements Receiver {
      private final int number;
      private long cti = Long.MIN_VALUE;
      private boolean ended;

      Port(int number) {
        this.number = number;
      }

      @Override
      public void accept(Batch events) {
        Batch batch = events.withLateCtis(this::lowestCtiWith);
        output.accept(batch.hasLifetimes() ? renumber(batch) : batch);
      }

      private long lowestCtiWith(long own) {
        long lowest = own;
        for (Port port : ports) {
          lowest = port.number == number || port.ended ? lowest : Math.min(lowest, port.cti);
        }
        return lowest;
      }

      /** An end edge names its start edge by arrival, so inputs must not share those numbers. */
      private Batch renumber(Batch batch) {
        long[] arrivals = new long[batch.size()];
        long[] closed = new long[batch.size()];
        for (int row = 0; row < batch.size(); row++) {
          arrivals[row] = batch.arrival(row) * ports.length + number;
          closed[row] =
              batch.isEndEdge(row)
                  ? batch.closedArrival(row) * ports.length + number
                  : Batch.NO_ARRIVAL;
        }
        return batch.withArrivals(arrivals).withClosedArrivals(closed);
      }

      @Override
      public void advance(long newCti) {
        cti = newCti;
        passTimeOn();
      }

      @Override
      public void finish() {
        ended = true;
        passTimeOn();
      }
    }
  }
}
