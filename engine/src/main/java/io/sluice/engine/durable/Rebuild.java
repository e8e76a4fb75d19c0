package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.FieldSelection;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.YieldPoint;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.ingest.FileReading;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.Optional;

/** The wait for a view that is built beside the one that it is to replace. */
final class Rebuild {
  private static final long POLL_MILLIS = 10;

  /** After so many polls with no event, a file may have been replaced since it was counted. */
  private static final int POLLS_PER_COUNT = 200;

  private final Slot successor;
  private final Optional<DurableQuery> old;
  private final Ingest ingest;

  Rebuild(Slot successor, Optional<DurableQuery> old, Ingest ingest) {
    this.successor = successor;
    this.old = old;
    this.ingest = ingest;
  }

  /** Returns once the successor has caught up. Throws if it cannot, or would lack rows. */
  void await(Catalog catalog) {
    Optional<BaseStream> rotated;
    try {
      rotated = catchUp();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The statement was cancelled", e);
    } catch (SluiceException e) {
      throw new SluiceException(
          e.code(),
          "The %s stays as it was, since the new one could not be built: %s"
              .formatted(successor.entry().name(), e.getMessage()),
          e);
    }
    if (rotated.isPresent()) {
      throw successor
          .entry()
          .refuseLoss(
              "would have to be rebuilt, and would lose rows by that, as the file of the stream '%s' no longer has all that was read of it. Create the new view under another name"
                  .formatted(rotated.get().name()),
              catalog);
    }
  }

  /** Gives up on a stream whose followed file has less than the old view has read, and gives it. */
  private Optional<BaseStream> catchUp() throws InterruptedException {
    DurableQuery run = successor.run();
    if (run == null) {
      throw successor.startFailure().orElseThrow();
    }
    try (ViewReading reading =
        new ViewReading(successor.entry().name().name(), run, ingest.journals().sequence())) {
      reading.awaitFiles(warning -> {});
    }
    for (History read : old.map(DurableQuery::histories).orElse(List.of())) {
      BaseStream stream = read.stream();
      for (History again : run.histories()) {
        if (stream.binding().isHistorical()
            && !stream.binding().isFinite()
            && again.stream().id() == stream.id()
            // A view below both has read it for both.
            && !again.equals(read)
            && !reaches(eventsIn(read), again, run)) {
          return Optional.of(stream);
        }
      }
    }
    // The second time is for what came during the first.
    run.whenCaughtUp(() -> true);
    run.whenCaughtUp(() -> true);
    return Optional.empty();
  }

  private boolean reaches(long events, History history, DurableQuery reader)
      throws InterruptedException {
    long seen = -1;
    for (int quiet = 0; reader.failure().isEmpty() && !reader.isStuck(); quiet++) {
      if (quiet % POLLS_PER_COUNT == 0 && !has(history.stream(), events)) {
        return false;
      }
      long now = eventsIn(history);
      if (now >= events) {
        break;
      }
      quiet = now > seen ? 0 : quiet;
      seen = now;
      Thread.sleep(POLL_MILLIS);
    }
    return true;
  }

  private boolean has(BaseStream file, long events) {
    PlanNode.Scan scan = new PlanNode.Scan(file.schema(), List.of(), FieldSelection.NONE);
    long found = 0;
    try (FileReading reading = new FileReading(file, scan, ingest, problem -> {}, warning -> {})) {
      while (found < events && reading.hasNext()) {
        YieldPoint.current().pass();
        found += requireNonNull(reading.next()).size();
      }
    }
    return found >= events;
  }

  private static long eventsIn(History history) {
    return history.journal().head().end().event();
  }
}
