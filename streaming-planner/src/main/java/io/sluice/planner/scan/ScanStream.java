package io.sluice.planner.scan;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The rows of a split after some steps, which many threads can read at once.
 *
 * @param timed whether anything needs the rows' times
 */
public record ScanStream(
    ScanHost host, Split split, ScanFilter filter, boolean timed, List<RowStep> steps)
    implements RowStream {
  @Override
  public void read(Consumer<Batch> output) {
    Optional<List<Split>> parts = split.parts(filter);
    if (parts.isPresent()) {
      new ParallelRead(this, parts.get(), output).read();
    } else {
      // Rows that are not counted may be a database's, which keeps its reader waiting.
      Iterator<Batch> batches =
          split.rows().isPresent() ? batches(split) : host.waitFor(() -> batches(split));
      batches.forEachRemaining(chain(host, output));
    }
  }

  @Override
  public RowStream through(RowStep step) {
    return step.isParallel()
        ? new ScanStream(
            host, split, filter, timed, Stream.concat(steps.stream(), Stream.of(step)).toList())
        : SerialStream.through(host, this, step);
  }

  /** The same steps on some of its rows. */
  public ScanStream over(Split part, ScanFilter narrower) {
    return new ScanStream(host, part, narrower, timed, steps);
  }

  /** The column of the split that one of its own columns is, if any. */
  public OptionalInt origin(int column) {
    OptionalInt origin = OptionalInt.of(column);
    for (int step = steps.size() - 1; step >= 0 && origin.isPresent(); step--) {
      origin = steps.get(step).origin(origin.getAsInt());
    }
    return origin;
  }

  /** Whether it gives each row of the split once. */
  public boolean keepsAllRows() {
    return steps.stream().allMatch(RowStep::keepsAllRows);
  }

  Iterator<Batch> batches(Split part) {
    return part.read(filter, timed);
  }

  /** One thread's instances of the steps. */
  Consumer<Batch> chain(OperatorContext context, Consumer<Batch> output) {
    Consumer<Batch> next = SerialStream.checked(context, output);
    for (int step = steps.size() - 1; step >= 0; step--) {
      Consumer<Batch> instance = steps.get(step).create(context, next);
      next =
          batch -> {
            if (batch.size() > 0) {
              instance.accept(batch);
            }
          };
    }
    Consumer<Batch> first = next;
    return batch -> {
      context.checkAlive();
      host.countRows(batch.size());
      first.accept(batch);
    };
  }
}
