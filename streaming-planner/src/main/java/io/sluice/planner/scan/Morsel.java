package io.sluice.planner.scan;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.work.YieldPoint;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run of splits that one thread reads ahead of its turn. All that the query would have seen of it
 * is put off, in order: rows, row errors and a failure. It is the context of its own steps.
 */
final class Morsel implements OperatorContext {
  private static final long BYTES_PER_EFFECT = 200;

  /** The query's own thread may be the reader, and must soon notice that it has been stopped. */
  private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  /**
   * One batch may take it beyond its share by so much, which is about what a batch of events has.
   */
  private static final long OVERDRAFT_BYTES = 16 << 20;

  /** The steps have made too much of one batch for it to be put off. */
  private static final class Overdrawn extends RuntimeException {
    private static final long serialVersionUID = 1;

    Overdrawn() {
      super(null, null, false, false);
    }
  }

  private final ScanHost host;
  private final Iterable<Batch> source;
  private Iterator<Batch> batches;
  private final List<Runnable> effects = new ArrayList<>();
  private MergingSink.@Nullable Partial partial;
  private long rowBytes;
  private int rowErrors;
  private long rowsRead;
  private long hardLimit;

  Morsel(ScanHost host, Iterable<Batch> source) {
    this.host = host;
    this.source = source;
    this.batches = source.iterator();
  }

  /**
   * Reads until it holds more than so many bytes or has taken long. Throws nothing.
   *
   * @return whether it has read all
   */
  boolean readAhead(ScanStream stream, Consumer<Batch> output, long mostBytes) {
    hardLimit = mostBytes + OVERDRAFT_BYTES;
    try {
      partial = output instanceof MergingSink sink ? sink.newPartial(this).orElse(null) : null;
      Consumer<Batch> steps =
          stream.chain(this, partial == null ? batch -> keep(batch, output) : partial::add);
      long began = System.nanoTime();
      while (batches.hasNext()) {
        Batch batch = batches.next();
        rowsRead += batch.size();
        int errorsBefore = rowErrors;
        steps.accept(batch);
        // A row error is described later, from the batch that it keeps alive.
        rowBytes += rowErrors > errorsBefore ? bytesOf(batch) : 0;
        if (bytes() > mostBytes || System.nanoTime() - began > LONGEST_NANOS) {
          return false;
        }
      }
    } catch (Overdrawn e) {
      host.countRows(-rowsRead);
      effects.clear();
      partial = null;
      rowBytes = 0;
      batches = source.iterator();
      return false;
    } catch (RuntimeException | Error e) {
      effects.add(
          () -> {
            throw e;
          });
    }
    return true;
  }

  /** On the query's thread: has what was put off happen, and gives the steps what was not read. */
  void deliver(Consumer<Batch> steps) {
    for (Runnable effect : effects) {
      effect.run();
      host.checkAlive();
    }
    effects.clear();
    if (partial != null) {
      partial.merge();
      partial = null;
    }
    batches.forEachRemaining(steps);
  }

  long bytes() {
    return rowBytes + BYTES_PER_EFFECT * effects.size() + (partial == null ? 0 : partial.bytes());
  }

  @Override
  public void rowError(String reason, Supplier<String> row) {
    effects.add(() -> host.rowError(reason, row));
    rowErrors++;
  }

  @Override
  public void checkAlive() {
    YieldPoint.current().pass();
    if (bytes() > hardLimit) {
      throw new Overdrawn();
    }
  }

  @Override
  public long maxWindowsPerEvent() {
    return host.maxWindowsPerEvent();
  }

  @Override
  public List<Object> runValues() {
    return host.runValues();
  }

  private void keep(Batch batch, Consumer<Batch> output) {
    effects.add(() -> output.accept(batch));
    rowBytes += bytesOf(batch);
  }

  private static long bytesOf(Batch batch) {
    long bytes = (long) Long.BYTES * batch.size();
    for (Column column : batch.rows().columns()) {
      boolean shared = column instanceof ObjectColumn objects && objects.dictionary() != null;
      bytes += shared ? (long) Long.BYTES * batch.size() : column.estimateBytes(batch.size());
    }
    return bytes;
  }
}
