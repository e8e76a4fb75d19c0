package io.sluice.benchmarks.history;

import io.sluice.benchmarks.harness.Checksum;
import io.sluice.benchmarks.harness.Meter;
import io.sluice.benchmarks.harness.Scale;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * Times queries on one history of so many events, from sending the text to reading the last value.
 */
final class QueryTimer {
  /** The mean of one run, in milliseconds. */
  record Timing(double cpu, double wall) {}

  private static final Meter.Plan ROUNDS =
      new Meter.Plan(1, 1, Duration.ofSeconds(20), Duration.ZERO);
  private static final Meter.Plan ONE_QUERY =
      new Meter.Plan(1, Long.MAX_VALUE, Duration.ofSeconds(4), Duration.ofSeconds(1));

  /** In a round of the warm-up each query gets this long, so that the quick ones run often. */
  private static final long TURN_NANOS = 50_000_000;

  private final Connection connection;
  private final Scale scale;
  private final QueryLiterals literals;

  QueryTimer(Connection connection, long events, Scale scale) {
    this.connection = connection;
    this.scale = scale;
    literals = new QueryLiterals(events);
  }

  /** Runs the queries in turn, so that the code that they share is compiled for all of them. */
  void warmUp(List<DashboardQuery> queries) throws SQLException {
    Meter<List<DashboardQuery>> rounds = new Meter<>(scale, ROUNDS, 1, () -> queries);
    while (scale == Scale.FULL && rounds.hasNext()) {
      for (DashboardQuery query : rounds.next()) {
        long start = System.nanoTime();
        do {
          query.run(connection, query.text().apply(literals), new Checksum());
        } while (System.nanoTime() - start < TURN_NANOS);
      }
    }
  }

  Timing time(DashboardQuery query) throws SQLException {
    Meter<String> texts = new Meter<>(scale, ONE_QUERY, 1, () -> query.text().apply(literals));
    Checksum checksum = new Checksum();
    while (texts.hasNext()) {
      query.run(connection, texts.next(), checksum);
    }
    return new Timing(1000 / texts.rate(), 1000 / texts.wallRate());
  }
}
