package io.sluice.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.statement.Statement;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A plan gives the same rows when it is sent elsewhere, with its state, in the middle of its input.
 */
class ShippedPlanTest {
  private static final List<Field> EVENT =
      List.of(
          new Field("k", DataType.STRING),
          new Field("v", DataType.BIGINT),
          new Field("ts", DataType.DATETIME));
  private static final StreamSchema STREAM =
      StreamSchema.stream(
          "public",
          "s",
          EVENT,
          List.of(),
          new StreamTime("ts", null, EventModel.POINT, ZoneOffset.UTC, true));
  private static final StreamSchema TABLE =
      StreamSchema.table(
          "t", List.of(new Field("k", DataType.STRING), new Field("n", DataType.BIGINT)));
  private static final int EVENTS = 60;

  private final Planner planner = new Planner(getClass().getClassLoader(), 200);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT STREAM UPPER(k), v * 1.5, x'01' FROM s WHERE v IN (1, 2, 3, 4, 5, 6, 7, 8) LIMIT 30"
            + " OFFSET 2",
        "SELECT STREAM k, AVG(v), window_end() FROM s GROUP BY k, HOPPINGWINDOW(ms, 100, 30)",
        "SELECT IRSTREAM k, SUM(v) FROM s#time(70 msec) GROUP BY k",
        "SELECT STREAM a.v, b.v FROM s a LEFT JOIN s b ON a.k = b.k AND a.v < b.v AND b.ts BETWEEN"
            + " a.ts AND a.ts + INTERVAL '0.04' SECOND",
        "SELECT IRSTREAM v, n FROM s#length(5) JOIN t ON s.k = t.k",
        "SELECT STREAM * FROM s MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES B.v AS v"
            + " PATTERN (A B) DEFINE B AS v > PREV(v))"
      })
  void rowsAreTheSameWhereverItMoves(String sql) throws Exception {
    Plan plan =
        planner.plan(
            ((Statement.Query) planner.parse(sql)).query(),
            List.of(),
            name -> name.equals(List.of("t")) ? TABLE : STREAM);
    List<String> unmoved = run(plan, -1);

    assertThat(unmoved).hasSizeGreaterThan(10);
    for (int moveAt : List.of(1, 17, 41)) {
      assertThat(run(plan, moveAt))
          .as("moved before event %d", moveAt)
          .containsExactlyInAnyOrderElementsOf(unmoved);
    }
  }

  private static List<String> run(Plan plan, int moveAt) throws Exception {
    Host host = new Host(plan.columns());
    Pipeline pipeline = new Pipeline(plan.root(), host, host);
    Random random = new Random(7);
    for (int index = 0; index < EVENTS; index++) {
      if (index == moveAt) {
        pipeline = move(pipeline, new Pipeline(shipped(plan).root(), host, host));
      }
      long time = 10L * index;
      host.tableVersion = index;
      Rows event =
          Rows.of(EVENT, List.of(List.of("k" + random.nextInt(3), random.nextLong(10), time)));
      for (Pipeline.Input input : pipeline.inputs()) {
        List<Column> read =
            input.scan().columns().stream()
                .map(column -> event.column(EVENT.indexOf(column.field())))
                .toList();
        input
            .receiver()
            .accept(new Batch(new Rows(1, read), new long[] {time}).withArrivalsFrom(index));
        input.receiver().advance(time);
      }
    }
    pipeline.inputs().forEach(input -> input.receiver().finish());
    return host.rows;
  }

  private static Pipeline move(Pipeline from, Pipeline to) {
    for (int shard = 0; shard < Operator.SHARDS; shard++) {
      to.restore(shard, from.snapshot(shard));
    }
    return to;
  }

  private static Plan shipped(Plan plan) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(plan);
    }
    return (Plan) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  /** Collects the rows, and offers a table that changes at every event. */
  private static final class Host implements OperatorContext, Receiver, LookupTable {
    final List<String> rows = new ArrayList<>();
    final List<Field> columns;
    long tableVersion;

    Host(List<Field> columns) {
      this.columns = columns;
    }

    @Override
    public void accept(Batch batch) {
      for (int row = 0; row < batch.size(); row++) {
        rows.add((batch.isRemoval(row) ? "-" : "+") + batch.rows().box(row, columns));
      }
    }

    @Override
    public void advance(long cti) {}

    @Override
    public void finish() {
      rows.add("end");
    }

    @Override
    public void rowError(String reason, Supplier<String> row) {
      throw new AssertionError(reason);
    }

    @Override
    public void checkAlive() {}

    @Override
    public long maxWindowsPerEvent() {
      return 1000;
    }

    @Override
    public LookupTable lookupTable(String name, List<Integer> keyColumns) {
      return this;
    }

    @Override
    public Answer probe(List<Object> key) {
      return new Answer(List.of(List.of(key.get(0), tableVersion)), null);
    }

    @Override
    public void fetch(List<List<Object>> keys, Consumer<List<Answer>> then) {
      then.accept(keys.stream().map(this::probe).toList());
    }
  }
}
