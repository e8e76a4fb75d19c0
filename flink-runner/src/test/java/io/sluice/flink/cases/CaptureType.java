package io.sluice.flink.cases;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkContext;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.convert.JsonText;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

/** {@code TYPE='capture'}: a sink that leaves its rows in the queue that DATASOURCE names. */
public final class CaptureType implements SinkType {
  private static final Map<String, BlockingQueue<List<Object>>> QUEUES = new ConcurrentHashMap<>();

  /** Each cell is a number, or else its text in a case file. */
  public static BlockingQueue<List<Object>> rows(String name) {
    return QUEUES.computeIfAbsent(name, unused -> new LinkedBlockingQueue<>());
  }

  @Override
  public String name() {
    return "capture";
  }

  @Override
  public Optional<String> defaultFormat(Options options) {
    return Optional.empty();
  }

  @Override
  public Sink define(SinkContext context) {
    BlockingQueue<List<Object>> queue = rows(context.options().get(DATASOURCE));
    return rows ->
        new SinkWriter() {
          @Override
          public List<String> write(List<Change> changes) {
            changes.forEach(change -> queue.add(cells(change.values(), rows.columns())));
            return List.of();
          }

          @Override
          public void close() {}
        };
  }

  private static List<Object> cells(List<Object> values, List<Field> columns) {
    List<Object> cells = new ArrayList<>();
    for (int column = 0; column < values.size(); column++) {
      Object value = values.get(column);
      if (value == null) {
        cells.add("NULL");
      } else if (value instanceof Number) {
        cells.add(value);
      } else if (value instanceof byte[] bytes) {
        cells.add(HexFormat.of().formatHex(bytes));
      } else {
        String text =
            value instanceof String plain ? plain : JsonText.of(value, columns.get(column).type());
        cells.addAll(List.of(text.split("\\|", -1)));
      }
    }
    return cells;
  }
}
