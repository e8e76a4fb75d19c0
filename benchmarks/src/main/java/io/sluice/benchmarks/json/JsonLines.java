package io.sluice.benchmarks.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.google.common.collect.Iterators;
import io.sluice.benchmarks.engine.EsperQuery;
import io.sluice.benchmarks.engine.SluiceQuery;
import io.sluice.benchmarks.engine.Workload;
import io.sluice.benchmarks.harness.Cell;
import io.sluice.benchmarks.harness.Checksum;
import io.sluice.benchmarks.harness.ClassPath;
import io.sluice.benchmarks.harness.Line;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Meter;
import io.sluice.benchmarks.harness.ResultReader;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.harness.SuppliedSourceType;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/** {@code json} and {@code json-wide}: messages through the query of {@code tumble}. */
public final class JsonLines {
  /** Enough to close a window. */
  private static final long FILLING = 110_000;

  private static final Meter.Plan PLAN =
      new Meter.Plan(FILLING, Long.MAX_VALUE, Duration.ofSeconds(12), Duration.ofSeconds(2));

  private interface Engine {
    Checksum process(Iterator<List<byte[]>> blocks) throws Exception;
  }

  private JsonLines() {}

  public static List<Line> all() {
    return List.of(line("json", Messages::narrow), line("json-wide", Messages::wide));
  }

  private static Line line(String name, Supplier<Messages> messages) {
    return Line.of(
        name,
        Cell.sluice(scale -> measure(name, JsonLines::sluice, messages.get(), scale)),
        new Cell(
            "Jackson and Esper",
            ClassPath.ESPER,
            scale -> measure(name, JsonLines::esper, messages.get(), scale)));
  }

  private static Measurement measure(String name, Engine engine, Messages messages, Scale scale)
      throws Exception {
    Meter<List<byte[]>> meter = new Meter<>(scale, PLAN, Messages.BLOCK_SIZE, messages);
    Checksum rows = engine.process(Iterators.concat(meter, messages.rest()));
    System.err.println(name + ": " + meter + "; " + rows);
    Workload.TUMBLE.check(rows, messages.made(), 1);
    return new Measurement(meter.rate(), Measurement.CHECKED);
  }

  private static Checksum sluice(Iterator<List<byte[]>> blocks) throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:sluice:mem:json");
        Statement statement = connection.createStatement();
        Statement select = connection.createStatement()) {
      statement.execute(
          "CREATE STREAM events (device STRING, ts DATETIME, temp FLOAT) WITH (TYPE='supplied',"
              + " TIMESTAMP='ts')");
      ResultReader reader =
          new ResultReader(
              select.executeQuery(Workload.TUMBLE.sql(1)), SluiceQuery.columns(Workload.TUMBLE));
      SourceListener source = SuppliedSourceType.opened();
      while (blocks.hasNext()) {
        for (byte[] payload : blocks.next()) {
          source.onMessage(new Message(payload, List.of()));
        }
      }
      source.onEnd();
      Checksum checksum = reader.checksum();
      statement.execute("DROP STREAM events");
      return checksum;
    }
  }

  private static Checksum esper(Iterator<List<byte[]>> blocks) throws Exception {
    ObjectReader trees =
        new ObjectMapper(
                JsonFactory.builder().enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER).build())
            .readerFor(JsonNode.class);
    try (EsperQuery query = new EsperQuery(Workload.TUMBLE)) {
      while (blocks.hasNext()) {
        for (byte[] payload : blocks.next()) {
          JsonNode tree = trees.readValue(payload);
          query.send(
              tree.get("device").textValue(),
              tree.get("ts").longValue(),
              tree.get("temp").doubleValue(),
              0);
        }
      }
      return query.end();
    }
  }
}
