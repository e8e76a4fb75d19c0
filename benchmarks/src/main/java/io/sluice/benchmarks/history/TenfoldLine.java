package io.sluice.benchmarks.history;

import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.harness.ScratchDirectory;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Queries whose time should not depend on the length of the history, on the usual one and on ten
 * times that. A cell's values are those two CPU times for each query.
 */
final class TenfoldLine extends BesideDuckDb {
  private static final List<DashboardQuery> QUERIES =
      List.of(Dashboard.LAST_MINUTE, Dashboard.VIEW_KEY);
  private static final double MOST_GROWTH = 1.5;
  private static final int TURNS = 3;

  /** Just over a minute, which is all that these queries need. */
  private static final long CHECKED_EVENTS = 5_000;

  private record Turn(double usual, double tenfold) {}

  TenfoldLine(String name) {
    super(name, Setup.TYPED);
  }

  @Override
  Measurement measure(Setup setup, Scale scale) throws IOException, SQLException {
    long events = scale == Scale.CHECK ? CHECKED_EVENTS : Size.events(scale);
    List<Double> values = new ArrayList<>();
    List<String> rows = new ArrayList<>();
    try (ScratchDirectory shortHistory = new ScratchDirectory();
        ScratchDirectory longHistory = new ScratchDirectory()) {
      setup.fill(shortHistory.path(), events);
      setup.fill(longHistory.path(), 10 * events);
      try (FleetStore usual = setup.open(shortHistory.path());
          FleetStore tenfold = setup.open(longHistory.path())) {
        QueryTimer onUsual = new QueryTimer(usual.connection(), events, scale);
        QueryTimer onTenfold = new QueryTimer(tenfold.connection(), 10 * events, scale);
        onUsual.warmUp(QUERIES);
        onTenfold.warmUp(QUERIES);
        for (DashboardQuery query : QUERIES) {
          Turn turn = medianTurn(query, onUsual, onTenfold);
          values.addAll(List.of(turn.usual, turn.tenfold));
          rows.add(query.rows(usual.connection(), events));
          rows.add(query.rows(tenfold.connection(), 10 * events));
        }
      }
    }
    return new Measurement(values, String.join(SEPARATOR, rows));
  }

  private static Turn medianTurn(DashboardQuery query, QueryTimer onUsual, QueryTimer onTenfold)
      throws SQLException {
    List<Turn> turns = new ArrayList<>();
    while (turns.size() < TURNS) {
      turns.add(new Turn(onUsual.time(query).cpu(), onTenfold.time(query).cpu()));
    }
    turns.sort(Comparator.comparingDouble(turn -> turn.tenfold / turn.usual));
    return turns.get(TURNS / 2);
  }

  @Override
  List<String> compare(List<Double> sluice, List<Double> duckDb) {
    List<String> report = new ArrayList<>();
    for (int index = 0; index < QUERIES.size(); index++) {
      String query = QUERIES.get(index).name();
      int usual = 2 * index;
      int tenfold = usual + 1;
      double growth = sluice.get(tenfold) / sluice.get(usual);
      report.add(
          cost(
              sluice.get(tenfold),
              duckDb.get(tenfold),
              "CPU ms, " + query + " at ten times the history"));
      report.add(
          cost(growth, duckDb.get(tenfold) / duckDb.get(usual), "times its usual time, " + query)
              + verdict("at most " + MOST_GROWTH, growth <= MOST_GROWTH));
    }
    return report;
  }
}
