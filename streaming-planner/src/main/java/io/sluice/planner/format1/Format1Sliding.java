package io.sluice.planner.format1;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.over.OverCall;
import io.sluice.core.over.OverFrame;
import io.sluice.core.over.OverSpec;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.RemovableAggregate;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Converts the operator that grouped a sliding window, for OVER or for a data window. It had a
 * layout of its own: its groups, and then its events, each with the number of its group.
 */
final class Format1Sliding {
  private static final byte LIST_TAG = 7;

  private record Event(List<?> values, long start, int group) {}

  private final List<List<?>> keys = new ArrayList<>();
  private final List<Event> events = new ArrayList<>();
  private final long cti;

  /** The state of a grouping with no window of its own. */
  private final StateWriter groups = new StateWriter();

  /** Reads a shard, and copies the events that wait for the CTI. */
  private Format1Sliding(
      List<AggregateCall> calls, List<Field> input, byte[] shard, StateWriter waiting) {
    Format1Copier copier = new Format1Copier(calls, input, shard);
    StateReader in = copier.in;
    cti = copier.copyWaiting(waiting);
    groups.writeLong(cti);
    groups.writeBoolean(false);
    groups.writeLong(cti);
    for (int left = copier.copyCount(groups); left > 0; left--) {
      List<?> key = in.readList();
      keys.add(key);
      groups.writeValue(key);
      groups.writeLong(0);
      groups.writeLong(in.readLong());
      if (calls.stream().allMatch(Format1Sliding::subtracts)) {
        copier.copyAggregates(groups);
        continue;
      }
      for (int parts = copier.copyCount(groups); parts > 0; parts--) {
        groups.writeValue(null);
        copier.copyAggregates(groups);
      }
    }
    while (!keys.isEmpty() && in.readBoolean()) {
      events.add(new Event(in.readList(), in.readLong(), in.readInt()));
    }
  }

  /**
   * Whether a grouping ran as one operator with its data window. On its own it had no waiting
   * events and began with a time, where this has a count and then nothing or a key.
   */
  static boolean holdsWindow(GroupAggregateSpec grouping, byte[] shard) {
    ByteBuffer bytes = ByteBuffer.wrap(shard).position(1 + Long.BYTES);
    if (!grouping.inputRemovals()) {
      return false;
    }
    if (bytes.get() != 0) {
      return true;
    }
    int groups = bytes.getInt();
    return !bytes.hasRemaining()
        || (groups > 0
            && (groups == 1 || !grouping.keys().isEmpty())
            && bytes.get() == LIST_TAG
            && bytes.getInt() == grouping.keys().size());
  }

  /** The state of the grouping alone. */
  static byte[] groups(GroupAggregateSpec grouping, byte[] shard) {
    return new Format1Sliding(grouping.calls(), grouping.input(), shard, new StateWriter())
        .groups.toBytes();
  }

  /** The state of the data window alone. */
  static byte[] window(GroupAggregateSpec grouping, DataWindow window, byte[] shard) {
    StateWriter out = new StateWriter();
    Format1Sliding saved = new Format1Sliding(grouping.calls(), grouping.input(), shard, out);
    boolean any = !saved.events.isEmpty();
    if (window instanceof DataWindow.Time) {
      out.writeBoolean(any);
    } else {
      out.writeInt(any ? 1 : 0);
      if (any) {
        out.writeValue(List.of());
      }
    }
    if (any) {
      out.writeInt(saved.events.size());
    }
    for (Event event : saved.events) {
      List<@Nullable Object> values = new ArrayList<>(event.values);
      for (int part = 0; part < grouping.keys().size(); part++) {
        if (values.get(grouping.keys().get(part)) == null) {
          values.set(grouping.keys().get(part), saved.keys.get(event.group).get(part));
        }
      }
      out.writeValue(values);
      out.writeLong(event.start + (window instanceof DataWindow.Time time ? time.millis() : 0));
    }
    return out.toBytes();
  }

  /** OVER slid where all its calls had one bounded frame, which its events left in order. */
  static UnaryOperator<byte[]> ofOver(OverSpec spec) {
    if (!(spec.calls().get(0) instanceof OverCall.Aggregate first)) {
      return UnaryOperator.identity();
    }
    OverFrame frame = first.frame();
    List<AggregateCall> calls = new ArrayList<>();
    for (OverCall call : spec.calls()) {
      if (call instanceof OverCall.Aggregate aggregate && aggregate.frame().equals(frame)) {
        calls.add(aggregate.call());
      }
    }
    boolean slid =
        calls.size() == spec.calls().size()
            && frame.to() == 0
            && frame.from() != OverFrame.UNBOUNDED
            && (frame.range() || (spec.partition().isEmpty() && spec.ttl() == StateTtl.FOREVER));
    return slid ? shard -> over(calls, spec.input(), frame, shard) : UnaryOperator.identity();
  }

  private static byte[] over(
      List<AggregateCall> calls, List<Field> input, OverFrame frame, byte[] shard) {
    StateWriter out = new StateWriter();
    Format1Sliding saved = new Format1Sliding(calls, input, shard, out);
    Map<Integer, List<Event>> partitions =
        saved.events.stream().collect(Collectors.groupingBy(Event::group));
    out.writeLong(saved.cti);
    out.writeInt(partitions.size());
    partitions.forEach(
        (partition, events) -> {
          out.writeValue(saved.keys.get(partition));
          out.writeLong(events.get(events.size() - 1).start);
          out.writeLong(frame.range() ? 0 : events.size());
          out.writeInt(events.size());
          for (int number = 0; number < events.size(); number++) {
            out.writeValue(events.get(number).values);
            out.writeLong(frame.range() ? events.get(number).start : number);
          }
          out.writeInt(0);
        });
    return out.toBytes();
  }

  /** If all calls did, a group had one running value of each, and else one for each event. */
  private static boolean subtracts(AggregateCall call) {
    return switch (call.kind()) {
      case COUNT, SUM, AVG, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> true;
      default -> call.user() instanceof RemovableAggregate;
    };
  }
}
