package io.sluice.benchmarks.history;

import io.sluice.benchmarks.harness.Checksum;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Meter;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.harness.ScratchDirectory;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/**
 * The bytes on disk for each reading with no views, and the rate of loading up to the end of
 * closing.
 */
final class LoadLine extends BesideDuckDb {
  /** A trickle has this many times fewer events than the usual history. */
  private static final int TRICKLE_DIVISOR = 20;

  private final int divisor;
  private final int perCommit;

  private LoadLine(String name, Setup sluice, int divisor, int perCommit) {
    super(name, sluice);
    this.divisor = divisor;
    this.perCommit = perCommit;
  }

  static LoadLine bulk(String name, Setup sluice) {
    return new LoadLine(name, sluice, 1, FleetStore.BULK);
  }

  static LoadLine trickle(String name, Setup sluice) {
    return new LoadLine(name, sluice, TRICKLE_DIVISOR, 1);
  }

  @Override
  Measurement measure(Setup setup, Scale scale) throws IOException, SQLException {
    long events = Size.events(scale) / divisor / (scale == Scale.CHECK ? 5 : 1);
    try (ScratchDirectory directory = new ScratchDirectory()) {
      long cpuStart;
      long wallStart;
      long making;
      double bytesWhileOpen;
      try (FleetStore store = setup.open(directory.path())) {
        store.createReadings();
        cpuStart = Meter.processNanos();
        wallStart = System.nanoTime();
        making = store.load(new Fleet(), events, perCommit);
        bytesWhileOpen = directory.bytes();
      }
      double cpuSeconds = (Meter.processNanos() - cpuStart - making) / 1e9;
      double wallSeconds = (System.nanoTime() - wallStart - making) / 1e9;
      double bytes = directory.bytes();

      Checksum rows = new Checksum();
      try (FleetStore store = setup.open(directory.path())) {
        DashboardQuery query = Dashboard.EVERYTHING;
        query.run(store.connection(), query.text().apply(new QueryLiterals(events)), rows);
      }
      return new Measurement(
          List.of(
              bytes / events, bytesWhileOpen / events, events / cpuSeconds, events / wallSeconds),
          rows.toString());
    }
  }

  @Override
  List<String> compare(List<Double> sluice, List<Double> duckDb) {
    return List.of(
        cost(sluice.get(0), duckDb.get(0), "bytes for each event")
            + verdict("at most DuckDB's", sluice.get(0) <= duckDb.get(0)),
        cost(sluice.get(1), duckDb.get(1), "bytes for each event, before closing"),
        row(
            sluice.get(2),
            duckDb.get(2),
            sluice.get(2) / duckDb.get(2),
            "events loaded per CPU-second"),
        row(
            sluice.get(3),
            duckDb.get(3),
            sluice.get(3) / duckDb.get(3),
            "events loaded per second"));
  }
}
