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

    /**
     * The lowest CTI of the open ports when they were last searched, and how many still have it.
     */
    private long lowest;

    private int atLowest;

    /** Whether it goes on from a chain of unions of two, and so numbers arrivals as that did. */
    private boolean chained;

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
      if (chained) {
        state.writeBoolean(true);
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
      chained = !state.isAtEnd() && state.readBoolean();
      atLowest = 0;
    }

    /**
     * Searches the ports only once none is left at the lowest CTI, so a round of them is linear.
     */
    private void passTimeOn() {
      if (atLowest <= 0) {
        lowest = Long.MAX_VALUE;
        atLowest = 0;
        for (Port port : ports) {
          if (!port.ended && port.cti <= lowest) {
            atLowest = port.cti == lowest ? atLowest + 1 : 1;
            lowest = port.cti;
          }
        }
      }
      if (atLowest > 0) {
        output.advance(lowest);
      } else {
        end();
      }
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
        long least = own;
        for (Port port : ports) {
          least = port.number == number || port.ended ? least : Math.min(least, port.cti);
        }
        return least;
      }

      /** An end edge names its start edge by arrival, so inputs must not share those numbers. */
      private Batch renumber(Batch batch) {
        long[] arrivals = new long[batch.size()];
        long[] closed = new long[batch.size()];
        for (int row = 0; row < batch.size(); row++) {
          arrivals[row] = renumber(batch.arrival(row));
          closed[row] =
              batch.isEndEdge(row) ? renumber(batch.closedArrival(row)) : Batch.NO_ARRIVAL;
        }
        return batch.withArrivals(arrivals).withClosedArrivals(closed);
      }

      private long renumber(long arrival) {
        if (!chained) {
          return arrival * ports.length + number;
        }
        int unionsAbove = ports.length - 1 - Math.max(1, number);
        return unionsAbove >= Long.SIZE ? 0 : (2 * arrival + Math.min(1, number)) << unionsAbove;
      }

      @Override
      public void advance(long newCti) {
        atLowest -= cti == lowest && newCti != cti ? 1 : 0;
        cti = newCti;
        passTimeOn();
      }

      @Override
      public void finish() {
        atLowest -= cti == lowest ? 1 : 0;
        ended = true;
        passTimeOn();
      }
    }
  }
}
