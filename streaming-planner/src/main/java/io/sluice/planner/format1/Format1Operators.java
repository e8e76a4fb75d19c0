package io.sluice.planner.format1;

import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.join.ChangingJoinSpec;
import io.sluice.core.join.IntervalJoinSpec;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.over.OverSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.union.UnionSpec;
import io.sluice.core.window.WindowAggregateSpec;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.StateLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Converts the state of a plan's operators from format 1, which gave each operator a place whether
 * or not it had state, and said nothing of what it held. The plan's stateful operators must hold
 * the same columns as they did then; its stateless ones and its fast paths may have changed.
 */
public final class Format1Operators {
  /** Of each kind of state, as this package writes it. */
  private static final int VERSION = 1;

  /** The operators below the root, each before those that feed it. */
  private final List<OperatorSpec> specs = new ArrayList<>();

  /** For each shared clock, how many inputs it has. */
  private final List<Integer> clocks = new ArrayList<>();

  private final StateLayout layout;

  private Format1Operators(PlanNode root) {
    layout = layout(root);
    collect(root, false);
  }

  /** The layout of the converted state. */
  public static StateLayout layout(PlanNode root) {
    return new StateLayout(
        StateLayout.of(root).states().stream()
            .map(state -> new StateDescriptor(state.id(), state.kind(), VERSION, state.parts()))
            .toList());
  }

  /** Reads all that a pipeline wrote and no more, and writes it for {@link Pipeline#read}. */
  public static StateLayout convert(PlanNode root, StateReader in, StateWriter out) {
    Format1Operators plan = new Format1Operators(root);
    plan.convertOperators(
        kind -> {
          skipStateless(in);
          return Stream.generate(in::readBytes).limit(Operator.SHARDS).toList();
        },
        out);
    skipStateless(in);
    plan.convertClocks(in, Operator.SHARDS, out);
    return plan.layout;
  }

  /** Converts the snapshot of one shard, for {@link Pipeline#restore}. */
  public static byte[] convert(PlanNode root, int shard, byte[] saved) {
    Format1Operators plan = new Format1Operators(root);
    StateReader in = new StateReader(saved);
    StateWriter out = new StateWriter();
    plan.layout.writeVersions(out);
    plan.convertOperators(
        // A limit is the one stateful operator that left shards empty.
        kind -> List.of(kind.equals("limit") && shard != 0 ? new byte[0] : nextNotEmpty(in)),
        out);
    int clockBytes = plan.clocks.stream().mapToInt(inputs -> 8 + 9 * inputs).sum();
    List<Boolean> rest = new ArrayList<>();
    while (!in.isAtEnd()) {
      rest.add(in.readBoolean());
    }
    if (rest.size() < clockBytes || rest.subList(0, rest.size() - clockBytes).contains(true)) {
      throw misfit("other operators than the query");
    }
    byte[] tail = Arrays.copyOfRange(saved, saved.length - clockBytes - 1, saved.length);
    // A reader expects the version of the encoding first.
    tail[0] = saved[0];
    plan.convertClocks(new StateReader(tail), 1, out);
    return out.toBytes();
  }

  /** Returns how many streams and exchanges are below the node. */
  private int collect(PlanNode node, boolean hasClock) {
    if (!(node instanceof PlanNode.Step step)) {
      return node instanceof PlanNode.Values ? 0 : 1;
    }
    if (step.operator() instanceof SlidingAggregateSpec both) {
      specs.add(both.grouping());
      specs.add(new DataWindowSpec(both.window(), both.grouping().input()));
    } else {
      specs.add(step.operator());
    }
    boolean addsClock =
        !hasClock && step.operator() instanceof ChangingJoinSpec join && join.usesTime();
    int inputs = 0;
    for (PlanNode input : step.inputs()) {
      inputs += collect(input, hasClock || addsClock);
    }
    if (addsClock) {
      clocks.add(inputs);
    }
    return inputs;
  }

  /** {@code next} gives the shards of the next operator that saved anything, given its kind. */
  private void convertOperators(Function<String, List<byte[]>> next, StateWriter out) {
    Iterator<StateDescriptor> states =
        layout.states().subList(0, layout.states().size() - clocks.size()).iterator();
    while (states.hasNext()) {
      StateDescriptor state = states.next();
      List<byte[]> shards = next.apply(state.kind());
      UnaryOperator<byte[]> conversion = UnaryOperator.identity();
      switch (state.kind()) {
        case "over" -> conversion = Format1Sliding.ofOver(take(OverSpec.class));
        case "window-aggregate" -> conversion = Format1Panes.of(take(WindowAggregateSpec.class));
        case "interval-join" ->
            conversion = Format1Joins.of(take(IntervalJoinSpec.class).join(), false, false);
        case "join" -> {
          ChangingJoinSpec join = take(ChangingJoinSpec.class);
          conversion = Format1Joins.of(join.join(), true, join.usesTime());
        }
        case "union" ->
            shards = Format1Unions.merge(take(UnionSpec.class), shards, () -> next.apply("union"));
        case "data-window" -> take(DataWindowSpec.class);
        case "grouping" -> {
          GroupAggregateSpec grouping = take(GroupAggregateSpec.class);
          conversion = Format1Operators::withNoGivenResults;
          if (state.id().startsWith("grouping(data-window(")
              && Format1Sliding.holdsWindow(grouping, shards.get(0))) {
            states.next();
            DataWindowSpec window = take(DataWindowSpec.class);
            if (!window.input().equals(grouping.input())) {
              throw misfit("other columns than the operator " + state.id());
            }
            shards.forEach(
                shard ->
                    out.writeBytes(withNoGivenResults(Format1Sliding.groups(grouping, shard))));
            conversion = shard -> Format1Sliding.window(grouping, window.window(), shard);
          }
        }
        default -> {}
      }
      shards.stream().map(conversion).forEach(out::writeBytes);
    }
  }

  /** A grouping now ends with the results that its groups last gave, and this is a count of 0. */
  private static byte[] withNoGivenResults(byte[] shard) {
    return Arrays.copyOf(shard, shard.length + Integer.BYTES);
  }

  private <T extends OperatorSpec> T take(Class<T> type) {
    T spec = specs.stream().filter(type::isInstance).map(type::cast).findFirst().orElseThrow();
    specs.remove(spec);
    return spec;
  }

  private void convertClocks(StateReader in, int shards, StateWriter out) {
    for (int inputs : clocks) {
      StateWriter clock = new StateWriter();
      clock.writeLong(in.readLong());
      for (int input = 0; input < inputs; input++) {
        clock.writeLong(in.readLong());
        clock.writeBoolean(in.readBoolean());
      }
      Collections.nCopies(shards, clock.toBytes()).forEach(out::writeBytes);
    }
  }

  /** A stateless operator wrote an empty array for each shard. Nothing else is so many zeros. */
  private static void skipStateless(StateReader in) {
    while (true) {
      StateReader ahead = in.copy();
      for (int read = 0; read < Integer.BYTES * Operator.SHARDS; read++) {
        if (ahead.isAtEnd() || ahead.readBoolean()) {
          return;
        }
      }
      for (int shard = 0; shard < Operator.SHARDS; shard++) {
        in.readBytes();
      }
    }
  }

  private static byte[] nextNotEmpty(StateReader in) {
    while (!in.isAtEnd()) {
      byte[] bytes = in.readBytes();
      if (bytes.length > 0) {
        return bytes;
      }
    }
    throw misfit("fewer operators than the query");
  }

  private static SluiceException misfit(String difference) {
    return new SluiceException(ErrorCode.INVALID_QUERY, "The saved state has " + difference);
  }
}
