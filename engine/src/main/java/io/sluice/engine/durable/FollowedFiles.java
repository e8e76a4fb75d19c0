package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.FieldSelection;
import io.sluice.core.work.YieldPoint;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.ingest.FileReading;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.Optional;

/** Sees to it that a view which is rebuilt gets all that the old one has read of a growing file. */
final class FollowedFiles {
  private static final long POLL_MILLIS = 10;

  /** After so many polls with no event, the file may have been replaced since it was counted. */
  private static final int POLLS_PER_COUNT = 200;

  private final Ingest ingest;

  FollowedFiles(Ingest ingest) {
    this.ingest = ingest;
  }

  /**
   * Waits until the successor has read as much of each file as the old view has.
   *
   * @return a stream whose file no longer has that much, as after a rotation
   */
  Optional<BaseStream> awaitRead(DurableQuery old, DurableQuery successor)
      throws InterruptedException {
    for (History read : old.histories()) {
      BaseStream stream = read.stream();
      for (History again : successor.histories()) {
        if (stream.binding().isHistorical()
            && !stream.binding().isFinite()
            && again.stream().id() == stream.id()
            && !reaches(eventsIn(read), again, successor)) {
          return Optional.of(stream);
        }
      }
    }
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
