package io.sluice.connectors.sink.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import io.sluice.connectors.client.jdbc.JdbcDialect;
import io.sluice.connectors.client.jdbc.StoredType;
import io.sluice.connectors.client.jdbc.TableLayout;
import io.sluice.connectors.spi.Change;
import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.Bytes;
import io.sluice.core.state.RowKey;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Asks a table which keys it holds, by Sluice's equality. The database's own may ignore case or
 * spaces, and a column may round a key, so that two keys share a row or one key never finds its
 * own.
 */
record StoredKeys(
    Connection session, RowParameters parameters, List<Integer> keyColumns, int timeoutSeconds) {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  /**
   * The answer for some rows' keys.
   *
   * @param othersFound whether the database takes one of the keys for a different one that it has
   */
  record Found(List<Change> held, List<Change> missing, boolean othersFound) {}

  /** The rows have values in the same columns of the key. */
  Found find(List<Change> rows) throws SQLException {
    Set<RowKey> stored = new HashSet<>(read(rows, false));
    List<Change> held = new ArrayList<>();
    List<Change> missing = new ArrayList<>();
    for (Change row : rows) {
      (stored.remove(of(row)) ? held : missing).add(row);
    }
    return new Found(held, missing, !stored.isEmpty());
  }

  /** Whether the database tells these keys, all of which it holds, from each other. */
  boolean areDistinct(List<Change> rows) throws SQLException {
    return rows.size() < 2 || read(rows, true).size() == rows.size();
  }

  /** The columns of the key in which the row has a value. */
  List<Integer> withValue(Change row) {
    return keyColumns.stream().filter(column -> row.values().get(column) != null).toList();
  }

  /** The condition for so many keys that have values where this row's has. */
  String where(Change row, int keyCount) {
    List<Integer> counts =
        keyColumns.stream().map(column -> row.values().get(column) == null ? 0 : 1).toList();
    return parameters.layout().where(keyColumns, counts, keyCount);
  }

  private List<RowKey> read(List<Change> rows, boolean distinct) throws SQLException {
    List<RowKey> keys = new ArrayList<>();
    if (rows.isEmpty()) {
      return keys;
    }
    JdbcDialect dialect = parameters.dialect();
    List<Integer> given = withValue(rows.get(0));
    String sql =
        parameters.layout().select(keyColumns, distinct)
            + where(rows.get(0), rows.size())
            + dialect.currentRead();
    try (PreparedStatement statement = session.prepareStatement(sql)) {
      statement.setQueryTimeout(timeoutSeconds);
      for (int row = 0; row < rows.size(); row++) {
        parameters.set(statement, 1 + row * given.size(), given, rows.get(row));
      }
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          List<@Nullable Object> key = new ArrayList<>();
          for (int column : keyColumns) {
            TableLayout.StoredColumn stored = parameters.layout().columns().get(column);
            Object value = dialect.read(stored.type(), result, key.size() + 1);
            key.add(comparable(value instanceof Instant time ? asSent(time) : value, stored));
          }
          keys.add(new RowKey(key));
        }
      }
    }
    return keys;
  }

  private Object asSent(Instant time) throws SQLDataException {
    return parameters.dialect().toParameter(time.atOffset(ZoneOffset.UTC), StoredType.INSTANT);
  }

  private RowKey of(Change row) throws SQLDataException {
    List<@Nullable Object> key = new ArrayList<>();
    for (int column : keyColumns) {
      key.add(comparable(parameters.value(row, column), parameters.layout().columns().get(column)));
    }
    return new RowKey(key);
  }

  /** One form for a value as it is sent and as it is read back, unless the column changed it. */
  private static @Nullable Object comparable(
      @Nullable Object value, TableLayout.StoredColumn stored) {
    if (value instanceof String text) {
      if (stored.typeName().equals("jsonb")) {
        return json(text);
      }
      return stored.type() == StoredType.BINARY ? Bytes.wrap(text.getBytes(UTF_8)) : text;
    }
    if (value instanceof Boolean flag) {
      String digit = flag ? "1" : "0";
      return stored.typeName().equals("bool") ? flag.toString() : digit;
    }
    if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return new BigDecimal(number.toString()).stripTrailingZeros().toPlainString();
    }
    if (value instanceof byte[] bytes) {
      return Bytes.wrap(bytes);
    }
    if (value instanceof Object[] elements) {
      return comparable(Arrays.asList(elements), stored);
    }
    if (value instanceof List<?> list) {
      return list.stream().<@Nullable Object>map(element -> comparable(element, stored)).toList();
    }
    if (value instanceof OffsetDateTime time) {
      return time.toInstant().toString();
    }
    if (value instanceof LocalDateTime time && time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      return time.toLocalDate().toString();
    }
    return value == null ? null : PlainValues.text(value);
  }

  /** PostgreSQL's jsonb has its own spacing, and its own order of names. */
  private static String json(String text) {
    try {
      return JSON.writeValueAsString(JSON.readValue(text, Object.class));
    } catch (JsonProcessingException e) {
      return text;
    }
  }
}
