package io.sluice.engine.circuit;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.journal.Retention;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The operators of one query, from its streams to its result. Single-threaded.
 *
 * <p>That of a view or a standing query outlives the end of its input: if it uses time, the end
 * closes its windows and the next event begins afresh; if not, the end means nothing to it. So all
 * it depends on is its logs, and a replay of those gives the same rows.
 */
public final class Circuit {

  private final Blueprint blueprint;
  private final OperatorContext context;
  private final Receiver output;
  private final @Nullable ViewContents contents;
  private final boolean usesTime;
  private final List<Port> ports = new ArrayList<>();
  private final List<Pipeline.Input> inputs = new ArrayList<>();
  private Pipeline pipeline;
  private boolean started;

  public Circuit(Blueprint blueprint, OperatorContext context, Receiver output) {
    this.blueprint = blueprint;
    this.context = context;
    this.output = output;
    this.contents =
        blueprint
            .kept()
            .map(
                kept ->
                    new ViewContents(blueprint.plan().columns(), blueprint.plan().changing(), kept))
            .orElse(null);
    this.pipeline = new Pipeline(blueprint.plan().root(), context, new Result());
    this.usesTime = pipeline.inputs().stream().anyMatch(Pipeline.Input::usesTime);
    for (Pipeline.Input input : pipeline.inputs()) {
      Port port = new Port(input);
      ports.add(port);
      inputs.add(new Pipeline.Input(input.scan(), port, input.usesTime(), input.keyTests()));
    }
  }

  /** One for each scan, in the order of the plan. */
  public List<Pipeline.Input> inputs() {
    return inputs;
  }

  /** The columns of a scan whose rows a circuit keeps. */
  public static Optional<List<Field>> keptColumns(Blueprint blueprint, PlanNode.Scan scan) {
    return scan.stream().kind() == StreamSchema.Kind.VIEW && blueprint.keepsInputRows()
        ? Optional.of(scan.columns().stream().map(ScanColumn::field).toList())
        : Optional.empty();
  }

  /** Gives the rows that need no event, unless it has done so before it was saved. */
  public void start() {
    if (!started) {
      started = true;
      pipeline.start();
    }
  }

  /** Called after each piece of work: removes the rows that a view's retention has passed. */
  public void settle() {

    if (contents != null) {
      giveAll(contents::expire);
    }
  }

  /** The rows of a view. */
  public ViewRows rows() {
    return requireNonNull(contents).snapshot();
  }

  public long deadline() {
    return hasEnded() ? Operator.NO_DEADLINE : pipeline.deadline();
  }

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
    for (Port port : ports) {
      bytes += port.rows == null ? 0 : port.rows.bytes();
    }
    return bytes;
  }

  public CircuitLayout layout() {
    return CircuitLayout.of(blueprint, pipeline.layout());
  }

  public List<byte[]> save() {
    StateWriter state = new StateWriter();
    state.writeBoolean(started);
    for (Port port : ports) {
      state.writeValue(port.name);
      state.writeLong(port.cti);
      state.writeBoolean(port.ended);
    }
    if (!hasEnded()) {
      pipeline.write(state);
    }
    keptRows(ports).forEach(rows -> rows.write(state));
    return state.toParts();
  }

  /** Takes over what a circuit saved whose layout fits this one's. Called on a new one. */
  public void restore(CircuitLayout layout, List<byte[]> saved) {
    StateReader state = new StateReader(saved);
    started = state.readBoolean();
    // Another plan may read its inputs in another order.
    List<Port> inSavedOrder = new ArrayList<>();
    while (inSavedOrder.size() < ports.size()) {
      Object name = state.readValue();
      Port port =
          ports.stream()
              .filter(each -> each.name.equals(name) && !inSavedOrder.contains(each))
              .findFirst()
              .orElseThrow();
      port.cti = state.readLong();
      port.ended = state.readBoolean();
      inSavedOrder.add(port);
    }
    if (!hasEnded()) {
      pipeline.read(layout.operators(), state);
    }
    keptRows(inSavedOrder).forEach(rows -> rows.read(state));
  }

  private Stream<ViewContents> keptRows(List<Port> ofPorts) {
    return Stream.concat(Stream.ofNullable(contents), ofPorts.stream().map(port -> port.rows))
        .filter(Objects::nonNull);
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
    if (contents != null && blueprint.plan().changing()) {
      giveAll(contents::drain);
    }
    pipeline = new Pipeline(blueprint.plan().root(), context, new Result());
    for (int index = 0; index < ports.size(); index++) {
      ports.get(index).connect(pipeline.inputs().get(index).receiver());
    }
    pipeline.start();
    for (Port port : ports) {
      if (port.rows != null) {
        port.rows.snapshot().asUpdate().forEachRemaining(port.operator::accept);
        port.operator.advance(TimeGate.NO_CTI);
      }
    }
  }

  private void giveAll(Supplier<@Nullable Batch> removals) {
    for (Batch batch; (batch = removals.get()) != null; ) {
      output.accept(batch);
      output.advance(TimeGate.NO_CTI);
    }
  }

  /** One input, which stays the same when the operators are made anew. */
  private final class Port implements Receiver {
    private final String name;
    private final @Nullable ViewContents rows;
    private Receiver operator;
    private long cti = TimeGate.NO_CTI;
    private boolean ended;

    Port(Pipeline.Input input) {
      this.name = input.scan().stream().displayName();
      this.rows =
          keptColumns(blueprint, input.scan())
              .map(columns -> new ViewContents(columns, true, Retention.ALL))
              .orElse(null);
      this.operator = input.receiver();
    }

    @Override
    public void accept(Batch batch) {
      if (ended) {
        beginAfresh();
      }
      if (rows != null) {
        rows.apply(batch, unknown -> {});
      }
      operator.accept(batch);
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
