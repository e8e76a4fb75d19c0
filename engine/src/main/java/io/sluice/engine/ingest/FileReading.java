package io.sluice.engine.ingest;

import com.google.common.collect.AbstractIterator;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.intake.TimeAssigner;
import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One pass over a file stream as it is now. It reads only a little ahead of its user. */
public final class FileReading extends AbstractIterator<Batch> implements AutoCloseable {
  private static final int BATCHES_AHEAD = 2;

  /** The next rows, a failure, or with neither the end. */
  private record Part(@Nullable Batch batch, @Nullable SluiceException failure) {}

  private final BlockingQueue<Part> parts = new LinkedBlockingQueue<>();
  private final SourceConnection supply;
  private final FeedSubscription subscription;

  /** Rejected messages and rows with a bad value go to {@code problems}. */
  public FileReading(
      BaseStream stream,
      PlanNode.Scan scan,
      Ingest ingest,
      Consumer<Problem> problems,
      Consumer<String> warnings) {
    Host host = new Host(ingest, problems, warnings);
    supply = new SourceConnection(new Feed(stream, ingest.workers(), host), ingest);
    subscription =
        supply
            .feed()
            .add(host, List.of(new Pipeline.Input(scan, Receiver.NOBODY, false, List.of())))
            .orElseThrow()
            .get(0);
    supply.open(StreamBinding::openHistory);
    supply.awaitOpen();
  }

  @Override
  public void close() {
    subscription.close();
    parts.add(
        new Part(null, new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped")));
  }

  @Override
  protected @Nullable Batch computeNext() {
    try {
      Part part = parts.take();
      subscription.resume();
      if (part.failure != null) {
        throw part.failure;
      }
      return part.batch == null ? endOfData() : part.batch;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped", e);
    }
  }

  private final class Host implements Reader, Feed.Owner {
    private final StreamCounts uncounted = new StreamCounts();
    private final Ingest ingest;
    private final Consumer<Problem> problems;
    private final Consumer<String> warnings;

    Host(Ingest ingest, Consumer<Problem> problems, Consumer<String> warnings) {
      this.ingest = ingest;
      this.problems = problems;
      this.warnings = warnings;
    }

    @Override
    public String id() {
      return "";
    }

    @Override
    public void deliver(FeedSubscription from, @Nullable Batch batch, long cti, long bytes) {
      if (batch != null) {
        parts.add(new Part(batch, null));
      }
    }

    @Override
    public void end(FeedSubscription from) {
      parts.add(new Part(null, null));
    }

    @Override
    public void fail(SluiceException error) {
      parts.add(new Part(null, error));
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
    public void report(Problem problem) {
      problems.accept(problem);
    }

    @Override
    public boolean hasRoom() {
      return parts.size() < BATCHES_AHEAD;
    }

    @Override
    public void awaitRoom() {}

    @Override
    public TimeAssigner newEntrance(BaseStream stream) {
      return ingest.newEntrance(stream);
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
      supply.close();
    }
  }
}
