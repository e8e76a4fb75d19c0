package io.sluice.connectors.format.sparkplug;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads one metric of a payload. The numbers are those of the fields in the specification. */
final class MetricReader {
  private static final int DEEPEST_TEMPLATE = 32;
  private static final int SCALAR_KINDS = 6;

  private MetricReader() {}

  static Metric read(ProtobufFields in) throws IOException {
    return read(in, 0);
  }

  private static Metric read(ProtobufFields in, int depth) throws IOException {
    String name = null;
    Long alias = null;
    Long timestamp = null;
    MetricType type = MetricType.UNKNOWN;
    boolean historical = false;
    boolean isNull = false;
    Long quality = null;
    Object sent = null;
    int outer = in.enter();
    while (in.next()) {
      switch (in.number()) {
        case 1 -> name = in.text();
        case 2 -> alias = in.varint();
        case 3 -> timestamp = in.varint();
        case 4 -> type = MetricType.of((int) in.varint());
        case 5 -> historical = in.varint() != 0;
        case 7 -> isNull = in.varint() != 0;
        case 9 -> quality = quality(in);
        case 10, 11, 12, 13, 14, 15 -> sent = scalar(in, in.number() - 10);
        case 16 -> sent = in.bytes();
        case 17 -> sent = dataSet(in);
        case 18 -> sent = template(in, depth + 1);
        default -> in.skip();
      }
    }
    in.leave(outer);
    // Some nodes send an empty name beside an alias.
    return new Metric(
        "".equals(name) ? null : name,
        alias,
        timestamp,
        type,
        historical,
        quality,
        isNull ? null : sent);
  }

  /** Metrics, properties and cells number their six kinds of scalar in one order. */
  private static Object scalar(ProtobufFields in, int kind) throws IOException {
    return switch (kind) {
      case 0, 1 -> (Object) in.varint();
      case 2 -> (Object) in.float32();
      case 3 -> (Object) in.float64();
      case 4 -> (Object) (in.varint() != 0);
      default -> in.text();
    };
  }

  /** The scalar of a message whose field for the first kind has the given number. */
  private static @Nullable Object scalarIn(ProtobufFields in, int first) throws IOException {
    Object value = null;
    int outer = in.enter();
    while (in.next()) {
      int kind = in.number() - first;
      if (kind >= 0 && kind < SCALAR_KINDS) {
        value = scalar(in, kind);
      } else {
        in.skip();
      }
    }
    in.leave(outer);
    return value;
  }

  private static @Nullable Long quality(ProtobufFields in) throws IOException {
    List<String> keys = new ArrayList<>();
    List<@Nullable Object> values = new ArrayList<>();
    int outer = in.enter();
    while (in.next()) {
      switch (in.number()) {
        case 1 -> keys.add(in.text());
        case 2 -> values.add(scalarIn(in, 3));
        default -> in.skip();
      }
    }
    in.leave(outer);
    int index = keys.indexOf("Quality");
    return index >= 0 && index < values.size() && values.get(index) instanceof Long code
        ? (Long) MetricType.INT32.read(code)
        : null;
  }

  private static Metric.Template template(ProtobufFields in, int depth) throws IOException {
    if (depth > DEEPEST_TEMPLATE) {
      throw new IOException("its templates are nested more than " + DEEPEST_TEMPLATE + " deep");
    }
    List<Metric> members = new ArrayList<>();
    boolean isDefinition = false;
    int outer = in.enter();
    while (in.next()) {
      switch (in.number()) {
        case 2 -> members.add(read(in, depth));
        case 5 -> isDefinition = in.varint() != 0;
        default -> in.skip();
      }
    }
    in.leave(outer);
    return new Metric.Template(members, isDefinition);
  }

  private static Map<String, Object> dataSet(ProtobufFields in) throws IOException {
    List<String> columns = new ArrayList<>();
    List<Long> types = new ArrayList<>();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    int outer = in.enter();
    while (in.next()) {
      switch (in.number()) {
        case 2 -> columns.add(in.text());
        case 3 -> types.addAll(in.varints());
        case 4 -> rows.add(row(in));
        default -> in.skip();
      }
    }
    in.leave(outer);
    for (List<@Nullable Object> row : rows) {
      for (int column = 0; column < Math.min(row.size(), types.size()); column++) {
        Object cell = row.get(column);
        row.set(
            column, cell == null ? null : MetricType.of(types.get(column).intValue()).read(cell));
      }
    }
    return new TreeMap<>(Map.of("columns", columns, "rows", rows));
  }

  private static List<@Nullable Object> row(ProtobufFields in) throws IOException {
    List<@Nullable Object> cells = new ArrayList<>();
    int outer = in.enter();
    while (in.next()) {
      if (in.number() == 1) {
        cells.add(scalarIn(in, 1));
      } else {
        in.skip();
      }
    }
    in.leave(outer);
    return cells;
  }
}
