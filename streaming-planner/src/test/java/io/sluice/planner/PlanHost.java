package io.sluice.planner;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.Times;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import io.sluice.core.time.LatePolicy;
import io.sluice.core.time.TimePolicy;
import io.sluice.planner.catalog.DerivedTime;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.planner.statement.Statement;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs plans on seeded events and collects their rows. The streams {@code s} and {@code t} have
 * columns and {@code loose} has none; {@code retimed} is derived from {@code s} and has {@code v}
 * as its time; the table {@code places} changes at every event.
 */
public final class PlanHost implements OperatorContext, Receiver, LookupTable {
  public static final int EVENTS = 90;

  private static final Planner PLANNER = new Planner(PlanHost.class.getClassLoader(), 200);
  private static final List<Field> COLUMNS =
      List.of(
          new Field("k", DataType.STRING),
          new Field("v", DataType.BIGINT),
          new Field("w", DataType.BIGINT),
          new Field("x", DataType.FLOAT),
          new Field("ts", DataType.DATETIME));
  private static final List<Field> PLACES =
      List.of(new Field("k", DataType.STRING), new Field("n", DataType.BIGINT));

  private final List<String> rows = new ArrayList<>();
  private final List<Field> columns;
  private long tableVersion;

  public PlanHost(Plan plan) {
    columns = plan.columns();
  }

  public static Plan plan(String sql) {
    return PLANNER.plan(((Statement.Query) PLANNER.parse(sql)).query(), List.of(), PlanHost::find);
  }

  /** The plan of a materialized view. Its temporal filters need tables that this host lacks. */
  public static Plan planView(String sql) {
    return PLANNER.planView(((Statement.Query) PLANNER.parse(sql)).query(), PlanHost::find);
  }

  private static StreamSchema find(List<String> path) {
    String name = path.get(path.size() - 1);
    StreamTime time =
        new StreamTime(
            "ts", null, EventModel.POINT, ZoneOffset.UTC, true, StreamTime.PROCESSING.times());
    return switch (name) {
      case "places" -> StreamSchema.table(name, PLACES);
      case "kept" ->
          StreamSchema.storedTable(
              name,
              new TableSchema(
                  PLACES.stream().map(field -> new TableSchema.Column(field, false, null)).toList(),
                  List.of()));
      case "retimed" ->
          StreamSchema.derived(name, COLUMNS, "SELECT STREAM * FROM s")
              .timedBy(
                  1,
                  new DerivedTime(
                      new TimePolicy(
                          true,
                          1,
                          0,
                          LatePolicy.PASS,
                          TimePolicy.OFF,
                          TimePolicy.OFF,
                          EventModel.POINT),
                      new Times(null, null, ZoneOffset.UTC)));
      default ->
          StreamSchema.stream(
              "public", name, name.equals("loose") ? List.of() : COLUMNS, List.of(), time);
    };
  }

  /** Queries that together have every stateful operator, and each of its fast paths. */
  public static List<String> statefulQueries() throws IOException {
    try (InputStream in = PlanHost.class.getResourceAsStream("stateful-queries.sql")) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    }
  }

  /** The rows that a plan gives from an event on, if nothing interrupts it. */
  public static List<String> rowsFrom(int event, Plan plan) {
    PlanHost host = new PlanHost(plan);
    Pipeline pipeline = host.runUntil(event, plan);
    return host.runFrom(event, pipeline);
  }

  /** Those of the latest run, in their order. */
  public List<String> rows() {
    return List.copyOf(rows);
  }

  public Pipeline newPipeline(Plan plan) {
    return new Pipeline(plan.root(), this, this);
  }

  /** A pipeline that has had the events before the given one. */
  public Pipeline runUntil(int event, Plan plan) {
    Pipeline pipeline = newPipeline(plan);
    pipeline.start();
    feed(pipeline, 0, event);
    return pipeline;
  }

  /** The rows for the events from the given one to the end, sorted. */
  public List<String> runFrom(int event, Pipeline pipeline) {
    rows.clear();
    feed(pipeline, event, EVENTS);
    pipeline.inputs().forEach(input -> input.receiver().finish());
    return rows.stream().sorted().toList();
  }

  /** The CTI lags, so that some events always wait for it. */
  private void feed(Pipeline pipeline, int from, int to) {
    for (int index = from; index < to; index++) {
      tableVersion = index;
      for (Pipeline.Input input : pipeline.inputs()) {
        Random random =
            new Random((input.scan().stream().name().hashCode() + index) * 7919L * 7919);
        long time = 10L * index + random.nextInt(25);
        Map<String, Object> event =
            Map.of(
                "k",
                "k" + random.nextInt(3),
                "v",
                random.nextLong(10),
                "w",
                100 + random.nextLong(10),
                "x",
                random.nextInt(100) / 4.0,
                "ts",
                time);
        List<Field> read = input.scan().columns().stream().map(ScanColumn::field).toList();
        List<Object> values = read.stream().map(field -> event.get(field.name())).toList();
        input
            .receiver()
            .accept(
                new Batch(Rows.of(read, List.of(values)), new long[] {time})
                    .withArrivalsFrom(index));
      }
      for (Pipeline.Input input : pipeline.inputs()) {
        input.receiver().advance(10L * index);
      }
    }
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
