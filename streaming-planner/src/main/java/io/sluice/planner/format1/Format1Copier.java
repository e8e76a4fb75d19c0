package io.sluice.planner.format1;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Reads one shard of an aggregating operator, and copies the pieces that have not changed. */
final class Format1Copier implements OperatorContext {
  final StateReader in;
  private final Aggregates aggregates;

  Format1Copier(List<AggregateCall> calls, List<Field> input, byte[] shard) {
    in = new StateReader(shard);
    aggregates = new Aggregates(calls, input, this);
  }

  /** Copies the CTI, which it returns, and the events that wait for it. */
  long copyWaiting(StateWriter out) {
    long cti = in.readLong();
    out.writeLong(cti);
    copyWaiting(in, out, UnaryOperator.identity());
    return cti;
  }

  /** Copies events that wait for their time, each with what the function makes of its values. */
  static void copyWaiting(StateReader in, StateWriter out, UnaryOperator<List<?>> values) {
    while (in.readBoolean()) {
      out.writeBoolean(true);
      out.writeLong(in.readLong());
      out.writeValue(values.apply(in.readList()));
      out.writeLongs(in.readLongs(4), 4);
      out.writeBoolean(in.readBoolean());
      out.writeBoolean(in.readBoolean());
    }
    out.writeBoolean(false);
  }

  /** Copies a count, and returns it. */
  int copyCount(StateWriter out) {
    int count = in.readInt();
    out.writeInt(count);
    return count;
  }

  /** Copies one running value of each call. */
  void copyAggregates(StateWriter out) {
    aggregates.read(0, in);
    aggregates.write(0, out);
    aggregates.clear(0);
  }

  /** Any error was reported when its event came. */
  @Override
  public void rowError(String reason, Supplier<String> row) {}

  @Override
  public void checkAlive() {}

  @Override
  public long maxWindowsPerEvent() {
    return Long.MAX_VALUE;
  }
}
