package io.sluice.planner.plan;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.operator.Receiver;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import io.sluice.planner.catalog.StreamTime;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** One run of a plain SELECT's plan, on the caller's thread. */
public final class FiniteRun {
  /** Something that counts as the query's state. */
  public interface Held {
    long bytes();
  }

  private final OperatorContext context;
  private final Function<PlanNode.Scan, Split> tables;
  private final long started = System.currentTimeMillis();
  private final Deque<Held> inUse = new ArrayDeque<>();
  private final IdentityHashMap<FiniteOperator, Held> kept = new IdentityHashMap<>();
  private final Map<Integer, List<Batch>> bound = new HashMap<>();
  private final Map<PlanNode.Scan, Long> clocks = new HashMap<>();

  /** The {@code tables} give the same rows each time that they are asked for one scan. */
  public FiniteRun(OperatorContext context, Function<PlanNode.Scan, Split> tables) {
    this.context = context;
    this.tables = tables;
  }

  public OperatorContext context() {
    return context;
  }

  /** Gives all the rows of a node. An exception from the output stops the reading. */
  public void read(PlanNode node, Consumer<Batch> output) {
    Consumer<Batch> checked =
        batch -> {
          context.checkAlive();
          if (batch.size() > 0) {
            output.accept(batch);
          }
        };
    context.checkAlive();
    if (node instanceof PlanNode.Finite finite) {
      finite.operator().run(finite.inputs(), this, checked);
    } else if (node instanceof PlanNode.Step step) {
      feed(step, checked);
    } else if (node instanceof PlanNode.Scan scan) {
      scan(scan, checked);
    } else if (node instanceof PlanNode.Values values) {
      checked.accept(values.batch());
    }
  }

  /** As {@link #read(PlanNode, Consumer)}, while a binding stands for the given rows. */
  public void read(PlanNode node, int binding, List<Batch> rows, Consumer<Batch> output) {
    bound.put(binding, rows);
    try {
      read(node, output);
    } finally {
      bound.remove(binding);
    }
  }

  public List<Batch> boundRows(int binding) {
    return requireNonNull(bound.get(binding));
  }

  /** Counts something as state for as long as the work takes. */
  public void holding(Held state, Runnable work) {
    inUse.push(state);
    try {
      work.run();
    } finally {
      inUse.pop();
    }
  }

  /** What an operator keeps from one call to the next, made at the first. */
  @SuppressWarnings("unchecked") // An operator always keeps the same kind of thing.
  public <T extends Held> T kept(FiniteOperator owner, Supplier<T> maker) {
    return (T) kept.computeIfAbsent(owner, unused -> maker.get());
  }

  public long stateBytes() {
    long bytes = 0;
    for (Held state : inUse) {
      bytes += state.bytes();
    }
    for (Held state : kept.values()) {
      bytes += state.bytes();
    }
    return bytes;
  }

  public OutputBuffer buffer(List<Field> fields, Consumer<Batch> output) {
    return new OutputBuffer(fields, context, Receiver.untimed(output, () -> {}));
  }

  private void scan(PlanNode.Scan scan, Consumer<Batch> output) {
    StreamTime time = scan.stream().time();
    long clock = time != null && time.field() == null ? started : Long.MIN_VALUE;
    int past = time != null && time.eventModel() == EventModel.EDGE ? 1 : 0;
    for (Iterator<Batch> batches = tables.apply(scan).read(ScanFilter.NONE, true);
        batches.hasNext(); ) {
      Batch batch = batches.next();
      for (int row = 0; row < batch.size(); row++) {
        clock = Math.max(clock, batch.starts()[row] + past);
      }
      output.accept(batch);
    }
    clocks.put(scan, clock);
  }

  /** History is not sorted by time, so a streaming operator gets no CTI before its last row. */
  private void feed(PlanNode.Step step, Consumer<Batch> output) {
    Operator operator = step.operator().create(context, Receiver.untimed(output, () -> {}));
    Receiver input = operator.input(0);
    holding(
        operator::stateBytes,
        () -> {
          if (step.operator().usesTime()) {
            read(step.inputs().get(0), new Arrivals(input));
            step.scans().stream()
                .map(clocks::get)
                .filter(Objects::nonNull)
                .max(Comparator.naturalOrder())
                .ifPresent(input::advance);
          } else {
            read(step.inputs().get(0), input::accept);
          }
          input.finish();
        });
  }

  /** Makes each row an event of its own, numbered as it comes. Edges keep their numbers. */
  private static final class Arrivals implements Consumer<Batch> {
    private final Receiver input;
    private long count;

    Arrivals(Receiver input) {
      this.input = input;
    }

    @Override
    public void accept(Batch batch) {
      input.accept(
          batch.hasLifetimes()
              ? batch
              : new Batch(batch.rows(), batch.starts()).withArrivalsFrom(count));
      count += batch.size();
    }
  }
}
