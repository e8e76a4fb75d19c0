package io.sluice.engine.ingest;

import com.google.common.collect.AbstractIterator;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.log.LogReader;
import io.sluice.engine.log.ScanReader;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One pass over a file stream as it is now. It reads only a little ahead of its user. */
public final class FileReading extends AbstractIterator<Batch> implements AutoCloseable {
  private final Semaphore wakeUps = new Semaphore(0);
  private final SourceConnection source;
  private final LogCursor cursor;
  private volatile @Nullable SluiceException failure;

  /** Rejected messages and rows with a bad value go to {@code problems}. */
  public FileReading(
      BaseStream stream,
      PlanNode.Scan scan,
      Ingest ingest,
      Consumer<Problem> problems,
      Consumer<String> warnings) {
    Host host = new Host(problems, warnings);
    source = new SourceConnection(new Feed(stream, ingest, host), ingest);
    cursor =
        source
            .feed()
            .follow(host, List.of(new ScanReader(scan, stream, problems, warnings)), null)
            .orElseThrow()
            .get(0);
    source.open(StreamBinding::openHistory);
    source.awaitOpen();
  }

  @Override
  public void close() {
    cursor.close();
    stop(new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped"));
  }

  @Override
  protected @Nullable Batch computeNext() {
    while (true) {
      SluiceException error = failure;
      Entry entry = cursor.peek();
      if (entry == null && error != null) {
        throw error;
      } else if (entry == null) {
        wakeUps.acquireUninterruptibly();
      } else if (entry.arrival().ends()) {
        return endOfData();
      } else {
        cursor.take();
        Batch batch = cursor.scan().read(entry.arrival());
        if (batch != null) {
          return batch;
        }
      }
    }
  }

  private void stop(SluiceException error) {
    failure = error;
    wakeUps.release();
  }

  private final class Host implements LogReader, Feed.Owner {
    private final StreamCounts uncounted = new StreamCounts();
    private final Consumer<Problem> problems;
    private final Consumer<String> warnings;

    Host(Consumer<Problem> problems, Consumer<String> warnings) {
      this.problems = problems;
      this.warnings = warnings;
    }

    @Override
    public void wake() {
      wakeUps.release();
    }

    @Override
    public void fail(SluiceException error) {
      stop(error);
    }

    @Override
    public void warn(String message) {
      warnings.accept(message);
    }

    @Override
    public void notice(Problem problem) {
      problems.accept(problem);
    }

    @Override
    public StreamCounts counts() {
      return uncounted;
    }

    /** A dashboard would log the same bad line at each refresh. */
    @Override
    public void log(Problem problem) {}

    @Override
    public void closed() {
      source.close();
    }
  }
}
