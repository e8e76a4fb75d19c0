package io.sluice.engine.snapshot;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.scan.Split;
import io.sluice.engine.problem.FloodGuard;
import io.sluice.engine.scheduler.Workers;
import io.sluice.planner.plan.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The inputs of one plain SELECT at one moment. It tells of each bad row once, however often that
 * is read.
 */
public final class Snapshot implements AutoCloseable {
  private final Consumer<String> warnings;
  private final FloodGuard problems;
  private final Map<String, FixedRows> inputs = new ConcurrentHashMap<>();
  private final Set<PlanNode.Scan> readBefore = ConcurrentHashMap.newKeySet();

  private final List<Runnable> closers = new ArrayList<>();
  private Consumer<Problem> badRows;

  Snapshot(Workers workers, Consumer<String> warnings) {
    this.warnings = warnings;
    this.problems = new FloodGuard(workers, problem -> warnings.accept(problem.toWarning()));
    this.badRows = problems::report;
  }

  /** Gives bad rows to this in place of the warnings. Called before anything is read. */
  public void reportTo(Consumer<Problem> listener) {
    badRows = listener;
  }

  void closeWith(Runnable action) {
    closers.add(action);
  }

  void add(String name, FixedRows rows) {
    inputs.put(name, rows);
  }

  /**
   * The scan's columns, in arrival order and with each row's rowtime as its start. It gives the
   * same rows each time. Iterating may block.
   */
  public Split read(PlanNode.Scan scan) {
    FixedRows rows = requireNonNull(inputs.get(scan.stream().displayName()));
    return readBefore.add(scan)
        ? rows.read(scan, badRows, warnings)
        : rows.read(scan, problem -> {}, warning -> {});
  }

  /** As {@link #read}, but it throws in place of a warning, and does not count as a reading. */
  public Split readUnlessFaulty(PlanNode.Scan scan, Supplier<RuntimeException> fault) {
    return requireNonNull(inputs.get(scan.stream().displayName()))
        .read(
            scan,
            problem -> {
              throw fault.get();
            },
            warning -> {
              throw fault.get();
            });
  }

  /** The heap that it holds for this query alone. */
  public long bytes() {
    return inputs.values().stream().mapToLong(FixedRows::bytes).sum();
  }

  @Override
  public void close() {
    problems.flush();
    inputs.values().forEach(FixedRows::close);
    closers.forEach(Runnable::run);
  }
}
