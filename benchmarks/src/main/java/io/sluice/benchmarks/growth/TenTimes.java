package io.sluice.benchmarks.growth;

import io.sluice.benchmarks.engine.EventGenerator;
import io.sluice.benchmarks.engine.SluiceQuery;
import io.sluice.benchmarks.engine.Workload;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * Runs a workload three times at once: as usual, with ten times the window, and with ten times the
 * events behind it. They take turns, so that a change in the machine's speed hits all alike.
 */
final class TenTimes {
  private static final int TIMES = 10;
  private static final int TURNS = 4;

  private static final class Run implements AutoCloseable {
    private final Workload workload;
    private final int stretch;
    private final SluiceQuery query;
    private final EventGenerator generator;
    private long events;

    Run(Workload workload, int stretch) throws SQLException {
      this.workload = workload;
      this.stretch = stretch;
      this.generator = workload.events(stretch);
      this.query = new SluiceQuery(workload, stretch);
    }

    long feed(long count) throws SQLException {
      events += count;
      return Usage.nanos(generator, count, query::append);
    }

    void check() throws SQLException, ExecutionException, InterruptedException {
      workload.check(query.end(), events, stretch);
    }

    @Override
    public void close() throws SQLException {
      query.close();
    }
  }

  private TenTimes() {}

  static Measurement measure(Workload workload, Scale scale)
      throws SQLException, ExecutionException, InterruptedException {
    long turn = scale == Scale.FULL ? 1_000_000 : EventGenerator.BLOCK_SIZE;
    long lead = scale == Scale.FULL ? TURNS * turn : 0;
    try (Run old = new Run(workload, 1)) {
      old.feed(lead);
      double heapEarly = Usage.heapMebibytes();
      old.feed((TIMES - 1) * lead);
      double heapLate = Usage.heapMebibytes();

      try (Run usual = new Run(workload, 1);
          Run stretched = new Run(workload, TIMES)) {
        usual.feed(turn);
        stretched.feed(scale == Scale.FULL ? workload.filling(TIMES) : turn);
        double usualNanos = 0;
        double stretchedNanos = 0;
        double oldNanos = 0;
        for (int count = 0; count < TURNS; count++) {
          usualNanos += usual.feed(turn);
          stretchedNanos += stretched.feed(turn);
          oldNanos += old.feed(turn);
        }
        usual.check();
        stretched.check();
        return new Measurement(
            List.of(stretchedNanos / usualNanos, oldNanos / usualNanos, heapLate / heapEarly),
            Measurement.CHECKED);
      }
    }
  }
}
