package io.sluice.engine.circuit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.TimePolicy;
import io.sluice.core.time.WallClock;
import io.sluice.engine.journal.Retention;
import io.sluice.planner.Planner;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.Statement;
import io.sluice.storage.MemoryStorage;
import io.sluice.storage.table.TablePart;
import io.sluice.storage.table.TableSnapshot;
import io.sluice.storage.table.TableStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Under a clock that runs, leaps and steps back, a view has the rows that its query gives when the
 * time is a column of each event.
 */
class TemporalFilterTest {
  private static final long MINUTE = Duration.ofMinutes(1).toMillis();
  private static final long DAY = Duration.ofDays(1).toMillis();

  /** A month back from the next days is the last of February. */
  private static final long START = Instant.parse("2023-03-27T23:50:00Z").toEpochMilli();

  private static final List<Field> COLUMNS =
      List.of(
          new Field("k", DataType.BIGINT),
          new Field("ts", DataType.DATETIME),
          new Field("ended", DataType.DATETIME),
          new Field("ms", DataType.BIGINT),
          new Field("t", DataType.DATETIME));
  private static final Planner PLANNER = new Planner(Planner.class.getClassLoader(), 100);

  /** So small that rows go to segments. */
  private final TableStore store =
      new TableStore(new MemoryStorage().segments(), true, 100_000, Long.MAX_VALUE, Runnable::run);

  private final List<List<@Nullable Object>> events = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, ts FROM s WHERE ts > NOW() - INTERVAL '5' MINUTE AND k > 0",
        "SELECT COUNT(*), MAX(ms) FROM s WHERE NOW() BETWEEN ts AND ended",
        "SELECT k, MAX(ts) FROM s GROUP BY k HAVING MAX(ts) < NOW() - INTERVAL '1' MINUTE",
        "SELECT k, COUNT(*) FROM s WHERE ts >= NOW() - INTERVAL '1' DAY GROUP BY k"
            + " HAVING NOW() >= MIN(ts) + INTERVAL '2' MINUTE",
        "SELECT ts FROM s WHERE k = 1 OR NOT ABS(TIMESTAMPDIFF(MINUTE, ts, NOW())) > 3",
        "SELECT ts FROM s WHERE CAST(ts AS DATE) = CURRENT_DATE",
        "SELECT ms FROM s WHERE UNIX_MILLIS(NOW()) / 1000 - ms / 1000 <> 60"
            + " AND ms > (UNIX_SECONDS(NOW()) - 60 * k) * 1000",
        "SELECT ts FROM s WHERE ts > NOW() - INTERVAL '1' MONTH",
        "SELECT ts FROM s WHERE TIMESTAMPDIFF(MONTH, ts, NOW()) = 0",
        "SELECT ts FROM s WHERE TIMESTAMPDIFF(SECOND, ts, COALESCE(ended, NOW())) > 100",
        "SELECT k, COUNT(*) FILTER (WHERE ended > NOW()), SUM(CASE WHEN ts > NOW() THEN 1"
            + " WHEN FLOOR(ts TO HOUR) = FLOOR(NOW() TO HOUR) THEN 100 END) FROM s GROUP BY k",
        "SELECT COUNT(*) FROM s a JOIN s b ON a.k = b.k AND a.ts > NOW() - INTERVAL '2' MINUTE"
            + " WHERE b.ts < NOW() AND (a.ended > NOW() OR b.ended > NOW())"
      })
  void aViewIsItsQueryAtEachTime(String sql) {
    Random random = new Random(sql.hashCode());
    Plan plan = plan(sql);
    String[] parts = sql.replace("CURRENT_DATE", "CAST(NOW() AS DATE)").split("(?=HAVING)", -1);
    Plan reference =
        plan(
            parts[0].replace("NOW()", sql.contains("JOIN") ? "a.t" : "t")
                + (parts.length > 1 ? parts[1].replace("NOW()", "MAX(t)") : ""));
    long now = START;
    Run view = new Run(plan, now);
    for (int step = 0; step < 80; step++) {
      List<List<@Nullable Object>> some = new ArrayList<>();
      for (int left = random.nextInt(6); left > 0; left--) {
        some.add(event(random, now));
      }
      events.addAll(some);
      view.insert(some);
      now += random.nextInt(5) == 0 ? random.nextLong(DAY / 2) : 1000L * random.nextInt(60);
      if (random.nextInt(4) == 0) {
        long wrong = now + (random.nextBoolean() ? 2 * DAY : MINUTE / 2);
        check(view, reference, now);
        check(view, reference, wrong);
        events.add(event(random, now));
        view.insert(List.of(Iterables.getLast(events)));
      }
      if (random.nextInt(10) == 0) {
        view.restart();
      }
      check(view, reference, now);
      check(view, reference, ++now);
      now += 999 - (now - 1) % 1000;
    }
  }

  @Test
  void rowsThatAreDueTogetherLeaveInPartsWhileEventsCome() {
    Run view =
        new Run(
            plan(
                "SELECT COUNT(*) FROM (SELECT k FROM s GROUP BY k"
                    + " HAVING MAX(ts) > NOW() - INTERVAL '1' MINUTE)"),
            START,
            new TableStore(
                new MemoryStorage().segments(), true, 1L << 30, 1L << 32, Runnable::run));
    view.insert(LongStream.range(0, 80_000).mapToObj(key -> event(key, START)).toList());
    view.circuit.onWallClock(START + DAY);
    assertThat(view.circuit.wallDeadline()).isLessThan(START + DAY);
    view.restart();
    view.insert(
        List.of(event(0, START + DAY), event(79_999, START + DAY), event(79_998, START + 1)));
    view.tell(START + DAY);
    assertThat(view.rows).containsExactly(List.of(2L));
  }

  @Test
  void rowsAreLetGoOnceTheClockCanNoLongerComeBack() {
    Run view =
        new Run(plan("SELECT COUNT(*) FROM s WHERE ts > NOW() - INTERVAL '1' SECOND"), START);
    long now = START;
    for (int second = 0; second < 3000; second++, now += 1000) {
      view.tell(now);
      view.insert(List.of(event(second, now)));
    }
    Map<String, TableSnapshot> tables = new HashMap<>();
    view.circuit.save(tables);
    assertThat(
            tables.values().stream()
                .flatMap(table -> table.parts().stream())
                .mapToInt(TablePart::size)
                .sum())
        .isLessThan(70);
  }

  private void check(Run view, Plan reference, long now) {
    view.tell(now);
    Run expected = new Run(reference, now);
    events.forEach(event -> event.set(4, now));
    expected.insert(events);
    assertThat(view.rows).as("at %s", Instant.ofEpochMilli(now)).isEqualTo(expected.rows);
  }

  /** Times are whole seconds, so that the clock meets them exactly. */
  private static List<@Nullable Object> event(Random random, long now) {
    long time =
        now / 1000 * 1000
            + 1000L * random.nextInt(-400, 100)
            - (random.nextInt(4) == 0 ? random.nextLong(26 * 24, 32 * 24) * 60 * MINUTE : 0);
    return Arrays.asList(
        random.nextLong(4),
        time,
        random.nextInt(4) == 0 ? null : time + 1000L * random.nextInt(300),
        time,
        null);
  }

  private static List<@Nullable Object> event(long key, long time) {
    return Arrays.asList(key, time, null, time, null);
  }

  private static Plan plan(String sql) {
    return PLANNER.planView(
        ((Statement.Query) PLANNER.parse(sql)).query(),
        name ->
            StreamSchema.stream(
                Statement.USER_SCHEMA, "s", COLUMNS, List.of(), StreamTime.PROCESSING));
  }

  private static final class UntimedScans implements ScanTimes {
    @Override
    public boolean isFinite(PlanNode.Scan scan) {
      return false;
    }

    @Override
    public TimePolicy policyOf(PlanNode.Scan scan) {
      return TimePolicy.PROCESSING_TIME;
    }

    @Override
    public boolean isLive(PlanNode.Scan scan) {
      return false;
    }
  }

  /** A view's circuit, and the rows that a reader of its changes has. */
  private final class Run implements OperatorContext {
    final Multiset<List<@Nullable Object>> rows = HashMultiset.create();
    private final Plan plan;
    private final TableStore tables;
    Circuit circuit;

    Run(Plan plan, long now) {
      this(plan, now, store);
    }

    Run(Plan plan, long now, TableStore tables) {
      this.plan = plan;
      this.tables = tables;
      circuit = create();
      circuit.onWallClock(now);
      circuit.start();
    }

    void insert(List<List<@Nullable Object>> some) {
      for (Pipeline.Input input : some.isEmpty() ? List.<Pipeline.Input>of() : circuit.inputs()) {
        Rows all = Rows.of(COLUMNS, some);
        List<Column> read =
            input.scan().columns().stream()
                .map(column -> all.column(COLUMNS.indexOf(column.field())))
                .toList();
        input.receiver().accept(new Batch(new Rows(some.size(), read), new long[some.size()]));
        input.receiver().advance(0);
      }
      circuit.settle();
    }

    void tell(long now) {
      do {
        circuit.onWallClock(now);
        circuit.settle();
      } while (circuit.wallDeadline() <= now);
    }

    void restart() {
      Map<String, TableSnapshot> saved = new HashMap<>();
      List<byte[]> state = circuit.save(saved);
      circuit.tables().close();
      circuit = create();
      circuit.restore(circuit.layout(), state, saved);
      circuit.start();
    }

    @Override
    public void rowError(String reason, Supplier<String> row) {
      throw new AssertionError(reason);
    }

    @Override
    public void checkAlive() {}

    @Override
    public long maxWindowsPerEvent() {
      return 1;
    }

    private Circuit create() {
      return new Circuit(
          new Blueprint(1, plan, Optional.of(Retention.ALL), 0),
          this,
          Receiver.untimed(this::follow, () -> {}),
          new CircuitTables(tables, "v", () -> {}),
          () -> true,
          new UntimedScans(),
          WallClock.SYSTEM);
    }

    private void follow(Batch changes) {
      for (int row = 0; row < changes.size(); row++) {
        List<@Nullable Object> values = changes.rows().box(row, plan.columns());
        assertThat(changes.isRemoval(row) ? rows.remove(values) : rows.add(values)).isTrue();
      }
    }
  }
}
