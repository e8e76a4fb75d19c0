package io.sluice.planner.scan;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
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

  private final ScanHost host;
  private final Iterator<Batch> batches;
  private final List<Runnable> effects = new ArrayList<>();
  private MergingSink.@Nullable Partial partial;
  private long rowBytes;
  private int rowErrors;
  private volatile boolean abandoned;

  Morsel(ScanHost host, Iterator<Batch> batches) {
    this.host = host;
    this.batches = batches;
  }

  /**
   * Reads until it holds more than so many bytes or has taken long. Throws nothing.
   *
   * @return whether it has read all
   */
  boolean readAhead(ScanStream stream, Consumer<Batch> output, long mostBytes) {
    try {
      partial = output instanceof MergingSink sink ? sink.newPartial(this).orElse(null) : null;
      Consumer<Batch> steps =
          stream.chain(this, partial == null ? batch -> keep(batch, output) : partial::add);
      long began = System.nanoTime();
      while (batches.hasNext()) {
        Batch batch = batches.next();
        int errorsBefore = rowErrors;
        steps.accept(batch);
        // A row error is described later, from the batch that it keeps alive.
        rowBytes += rowErrors > errorsBefore ? bytesOf(batch) : 0;
        if (bytes() > mostBytes || System.nanoTime() - began > LONGEST_NANOS) {
          return false;
        }
      }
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

  /** For any thread. */
  void abandon() {
    abandoned = true;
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
    if (abandoned) {
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped");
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
