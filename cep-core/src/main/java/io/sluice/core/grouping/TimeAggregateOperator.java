package io.sluice.core.grouping;

import io.sluice.core.batch.Batch;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.RepeatFilter;
import io.sluice.core.operator.Stateful;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link SlidingAggregateSpec} over a time window. Its one fast operator needs events to
 * leave as they entered, so from the first late event on, a window and a grouping take its place.
 */
final class TimeAggregateOperator implements Operator, Receiver {
  private static final int GROUPS = 0;
  private static final int WINDOW = 1;

  private final SlidingAggregateSpec spec;
  private final RepeatFilter errors;
  private final Receiver output;

  private @Nullable SlidingAggregateOperator fused;

  /** The first takes the input, and the last has the groups. */
  private List<Operator> operators;

  private boolean muted;

  TimeAggregateOperator(SlidingAggregateSpec spec, OperatorContext context, Receiver output) {
    this.spec = spec;
    this.errors = new RepeatFilter(context);
    this.output = output;
    fused = spec.createFused(context, output);
    operators = List.of(fused);
  }

  @Override
  public Receiver input(int port) {
    return this;
  }

  @Override
  public void start() {
    operators.forEach(Operator::start);
  }

  @Override
  public void accept(Batch batch) {
    if (fused != null && batch.late() != null) {
      takeOver(fused);
    }
    first().input(0).accept(batch);
  }

  @Override
  public void advance(long cti) {
    first().input(0).advance(cti);
  }

  @Override
  public void finish() {
    first().input(0).finish();
  }

  @Override
  public long deadline() {
    return first().deadline();
  }

  @Override
  public long stateBytes() {
    return first().stateBytes() + (fused == null ? operators.get(1).stateBytes() : 0);
  }

  @Override
  public List<Stateful> states() {
    return List.of(new State(GROUPS), new State(WINDOW));
  }

  private Operator first() {
    if (fused != null && fused.wasGivenLateEvents()) {
      takeOver(fused);
    }
    return operators.get(0);
  }

  private Stateful current(int state) {
    return fused != null
        ? fused.states().get(state)
        : operators.get(state == WINDOW ? 0 : 1).states().get(0);
  }

  /** The groups are made anew from the events, since they must now know each by its values. */
  private void takeOver(SlidingAggregateOperator old) {
    GroupAggregateOperator grouping =
        new GroupAggregateOperator(spec.grouping(), errors, new Output());
    operators =
        List.of(
            new DataWindowSpec(spec.window(), spec.grouping().input())
                .create(spec.shardKey(), errors, grouping),
            grouping);
    fused = null;
    muted = true;
    errors.setRepeating(true);
    grouping.start();
    Batch held = old.heldEvents();
    if (held.size() > 0) {
      grouping.accept(held);
    }
    errors.setRepeating(false);
    muted = false;
    for (int shard = 0; shard < SHARDS; shard++) {
      current(WINDOW).restore(shard, DataWindowSpec.VERSION, old.snapshot(shard));
      StateWriter given = new StateWriter();
      old.groups.given.write(shard, given);
      grouping.groups.given.read(new StateReader(given.toParts()));
    }
  }

  private final class State implements Stateful {
    private final int state;

    State(int state) {
      this.state = state;
    }

    @Override
    public byte[] snapshot(int shard) {
      var unused = first();
      return current(state).snapshot(shard);
    }

    @Override
    public void restore(int shard, int version, byte[] bytes) {
      current(state).restore(shard, version, bytes);
    }
  }

  private final class Output implements Receiver {
    @Override
    public void accept(Batch batch) {
      if (!muted) {
        output.accept(batch);
      }
    }

    @Override
    public void advance(long cti) {
      if (!muted) {
        output.advance(cti);
      }
    }

    @Override
    public void finish() {
      output.finish();
    }
  }
}
