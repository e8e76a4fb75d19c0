package io.sluice.engine.circuit;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.TimeGate;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The operators of one query, from its streams to its result. Single-threaded.
 *
 * <p>That of a view or a standing query outlives the end of its input: if it uses time, the end
 * closes its windows and the next event begins afresh; if not, the end means nothing to it. It
 * reads another view through a circuit of its own, which starts as a copy of that view's. So all it
 * depends on is the journals, and a replay of those gives the same rows.
 */
public final class Circuit {
  /**
   * Where the events of one scan go.
   *
   * @param reader the id of the view or standing query whose own scan it is
   */
  public record Leaf(Pipeline.Input input, long reader) {}

  private final Blueprint blueprint;
  private final OperatorContext context;
  private final Receiver output;
  private final @Nullable ViewContents contents;
  private final boolean usesTime;
  private final List<Port> ports = new ArrayList<>();
  private final List<Copy> copies = new ArrayList<>();
  private final List<Leaf> leaves = new ArrayList<>();
  private Pipeline pipeline;
  private boolean started;

  private record Copy(String view, Circuit circuit, Receiver port) {}

  public Circuit(Blueprint blueprint, OperatorContext context, Receiver output) {
    this.blueprint = blueprint;
    this.context = context;
    this.output = output;
    this.contents =
        blueprint
            .kept()
            .map(kept -> new ViewContents(blueprint.plan().columns(), blueprint.changing(), kept))
            .orElse(null);
    this.pipeline = new Pipeline(blueprint.plan().root(), context, new Result());
    this.usesTime = pipeline.inputs().stream().anyMatch(Pipeline.Input::usesTime);
    for (Pipeline.Input input : pipeline.inputs()) {
      Blueprint view = blueprint.views().get(input.scan().stream().displayName());
      Port port = new Port(input, view != null);
      ports.add(port);
      if (view == null) {
        leaves.add(
            new Leaf(
                new Pipeline.Input(input.scan(), port, input.usesTime(), input.keyTests()),
                blueprint.id()));
      } else {
        Circuit copy = new Circuit(view, context, port);
        copies.add(new Copy(input.scan().stream().displayName(), copy, port));
        leaves.addAll(copy.leaves);
      }
    }
  }

  /** Its own and those of its copies of views, in the order of the plan. */
  public List<Leaf> leaves() {
    return List.copyOf(leaves);
  }

  /** Gives each copy of a view the state of that view, and tells which leaves are that copy's. */
  public void copyViews(BiFunction<String, List<Leaf>, List<byte[]>> states) {
    copies.forEach(
        copy -> copy.circuit.read(new StateReader(states.apply(copy.view, copy.circuit.leaves()))));
  }

  /** Gives the rows that need no event, unless it has done so before it was saved. */
  public void start() {
    if (!started) {
      started = true;
      pipeline.start();
      for (Copy copy : copies) {
        copy.circuit.rows().asUpdate().forEachRemaining(copy.port::accept);
        copy.port.advance(TimeGate.NO_CTI);
      }
    }
  }

  /** Called after each piece of work: removes the rows that a view's retention has passed. */
  public void settle() {
    for (Copy copy : copies) {
      copy.circuit.settle();
    }
    if (contents != null) {
      giveAll(contents::expire);
    }
  }

  /** The rows of a view. */
  public ViewRows rows() {
    return requireNonNull(contents).snapshot();
  }

  public long deadline() {
    long lowest = hasEnded() ? Operator.NO_DEADLINE : pipeline.deadline();
    for (Copy copy : copies) {
      lowest = Math.min(lowest, copy.circuit.deadline());
    }
    return lowest;
  }

  /** Only a reader's own hints wait for the wall clock, so copies of views do not. */
  public long wallDeadline() {
    return hasEnded() ? Operator.NO_DEADLINE : pipeline.wallDeadline();
  }

  public void onWallClock(long now) {
    if (!hasEnded()) {
      pipeline.onWallClock(now);
    }
  }

  public long stateBytes() {
    long bytes = pipeline.stateBytes() + (contents == null ? 0 : contents.bytes());
    for (Copy copy : copies) {
      bytes += copy.circuit.stateBytes();
    }
    return bytes;
  }

  public List<byte[]> save() {
    StateWriter state = new StateWriter();
    write(state);
    return state.toParts();
  }

  /** Takes over what a circuit of the same fingerprint saved. Called on a new one. */
  public void restore(List<byte[]> saved) {
    read(new StateReader(saved));
  }

  private void write(StateWriter state) {
    state.writeBoolean(started);
    for (Port port : ports) {
      state.writeLong(port.cti);
      state.writeBoolean(port.ended);
    }
    if (!hasEnded()) {
      pipeline.write(state);
    }
    if (contents != null) {
      contents.write(state);
    }
    copies.forEach(copy -> copy.circuit.write(state));
  }

  private void read(StateReader state) {
    started = state.readBoolean();
    for (Port port : ports) {
      port.cti = state.readLong();
      port.ended = state.readBoolean();
    }
    if (!hasEnded()) {
      pipeline.read(pipeline.layout(), state);
    }
    if (contents != null) {
      contents.read(state);
    }
    copies.forEach(copy -> copy.circuit.read(state));
  }

  private boolean hasEnded() {
    for (Port port : ports) {
      if (!port.ended) {
        return false;
      }
    }
    return !ports.isEmpty();
  }

  private void beginAfresh() {
    ports.forEach(Port::end);
    if (contents != null && blueprint.changing()) {
      giveAll(contents::drain);
    }
    pipeline = new Pipeline(blueprint.plan().root(), context, new Result());
    for (int index = 0; index < ports.size(); index++) {
      ports.get(index).connect(pipeline.inputs().get(index).receiver());
    }
    started = false;
    start();
  }

  private void giveAll(Supplier<@Nullable Batch> removals) {
    for (Batch batch; (batch = removals.get()) != null; ) {
      output.accept(batch);
      output.advance(TimeGate.NO_CTI);
    }
  }

  /** One input, which stays the same when the operators are made anew. */
  private final class Port implements Receiver {
    private final PlanNode.Scan scan;
    private final boolean readsCopy;
    private Receiver operator;
    private long cti = TimeGate.NO_CTI;
    private boolean ended;

    Port(Pipeline.Input input, boolean readsCopy) {
      this.scan = input.scan();
      this.readsCopy = readsCopy;
      this.operator = input.receiver();
    }

    @Override
    public void accept(Batch batch) {
      if (ended) {
        beginAfresh();
      }
      operator.accept(readsCopy ? ViewRows.scan(scan, batch) : batch);
    }

    @Override
    public void advance(long newCti) {
      if (!ended) {
        // After an end that meant nothing, the stream's time begins again.
        cti = Math.max(cti, newCti);
        operator.advance(cti);
      }
    }

    @Override
    public void finish() {
      if (usesTime || blueprint.id() == Blueprint.CLIENT) {
        end();
      }
    }

    void end() {
      if (!ended) {
        ended = true;
        operator.finish();
      }
    }

    void connect(Receiver newOperator) {
      operator = newOperator;
      cti = TimeGate.NO_CTI;
      ended = false;
    }
  }

  private final class Result implements Receiver {
    @Override
    public void accept(Batch batch) {
      if (contents == null) {
        output.accept(batch);
        return;
      }
      contents.apply(
          batch,
          row ->
              context.rowError(
                  "A row left the view's query with other values than it entered with, so it stays"
                      + " in the view; take values that change by themselves, such as the current"
                      + " time, out of the query",
                  row::toString));
      output.accept(batch.withEnds(null).withClosedArrivals(null).withLate(null));
    }

    /** The rows of a view have no time, so its readers learn only that an update is complete. */
    @Override
    public void advance(long cti) {
      output.advance(contents == null ? cti : TimeGate.NO_CTI);
    }

    @Override
    public void finish() {
      if (blueprint.id() == Blueprint.CLIENT) {
        output.finish();
      } else {
        output.advance(TimeGate.NO_CTI);
      }
    }
  }
}
