package io.sluice.planner.plan;

import io.sluice.core.batch.Batch;
import io.sluice.core.join.ChangingJoinSpec;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.lookup.UnidirectionalJoinSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Stateful;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.TimeGate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Gives the inputs of a join of data windows one clock. An input that has ended follows the others'
 * time until they have ended too, so that its events still leave their window when they should.
 */
final class SharedClock implements Stateful {
  private final List<Input> inputs = new ArrayList<>();
  private long latest = TimeGate.NO_CTI;

  /** Whether the inputs below the step need one, unless they have that of a step above. */
  static boolean isNeededBy(PlanNode.Step step) {
    return step.operator() instanceof UnidirectionalJoinSpec
        || (step.operator() instanceof ChangingJoinSpec join && join.usesTime());
  }

  static StateDescriptor describe(Lineage join) {
    return new StateDescriptor("shared-clock(" + join.id() + ")", "shared-clock", 1, Map.of());
  }

  Receiver join(Receiver output) {
    Input input = new Input(output);
    inputs.add(input);
    return input;
  }

  @Override
  public byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    state.writeLong(latest);
    for (Input input : inputs) {
      state.writeLong(input.cti);
      state.writeBoolean(input.ended);
    }
    return state.toBytes();
  }

  @Override
  public void restore(int shard, int version, byte[] saved) {
    StateReader state = new StateReader(saved);
    latest = Math.max(latest, state.readLong());
    for (Input input : inputs) {
      input.cti = Math.max(input.cti, state.readLong());
      input.ended = state.readBoolean();
    }
  }

  private void moveEndedInputs() {
    OptionalLong live =
        inputs.stream().filter(input -> !input.ended).mapToLong(input -> input.cti).min();
    inputs.stream()
        .filter(input -> input.ended)
        .forEach(input -> input.passOn(live.orElse(latest)));
    if (live.isEmpty()) {
      inputs.forEach(input -> input.output.finish());
    }
  }

  private final class Input implements Receiver {
    private final Receiver output;
    private long cti = TimeGate.NO_CTI;
    private boolean ended;

    Input(Receiver output) {
      this.output = output;
    }

    @Override
    public void accept(Batch batch) {
      for (int row = 0; row < batch.size(); row++) {
        latest = Math.max(latest, batch.starts()[row]);
      }
      output.accept(batch);
    }

    @Override
    public void advance(long newCti) {
      latest = Math.max(latest, newCti);
      passOn(newCti);
      moveEndedInputs();
    }

    @Override
    public void finish() {
      ended = true;
      moveEndedInputs();
    }

    private void passOn(long newCti) {
      cti = Math.max(cti, newCti);
      output.advance(cti);
    }
  }
}
