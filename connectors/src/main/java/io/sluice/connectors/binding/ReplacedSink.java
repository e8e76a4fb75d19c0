package io.sluice.connectors.binding;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.connectors.support.PayloadWriter;
import io.sluice.core.convert.Names;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.RowKey;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a sink, and keeps in the heap what that would have been given. With a key it keeps
 * the last row of each. Its own lock guards the columns and the rows.
 */
public final class ReplacedSink implements Sink {
  /** The most rows that a replaced sink or table holds. */
  static final int MOST_ROWS = 100_000;

  private static final String PAYLOAD = "_payload";

  private final Sink declared;

  /** Absent if the sink has columns and no format. */
  private final Optional<Field> payload;

  /** For each column of a query, the one that shows it. Their names differ. */
  private final Map<Field, Field> columns = new LinkedHashMap<>();

  /** By the key, or else by a number. */
  private final Map<Object, Map<Field, @Nullable Object>> rows = new LinkedHashMap<>();

  private long rowsWithoutKey;
  private boolean overflowed;

  ReplacedSink(Sink declared, Optional<DataType> payloadType) {
    this.declared = declared;
    this.payload = payloadType.map(type -> new Field(PAYLOAD, type));
  }

  /** Those of all queries that have written to it, and then the payload. */
  public synchronized List<Field> columns() {
    return Stream.concat(columns.values().stream(), payload.stream()).toList();
  }

  /** In the order in which they came, with some of its {@link #columns}. */
  public synchronized List<List<@Nullable Object>> rows(List<Field> wanted) {
    if (overflowed) {
      throw tooMany("sink");
    }
    return rows.values().stream().map(row -> valuesOf(row, wanted)).toList();
  }

  @Override
  public void check(SinkRows given) {
    declared.check(given);
  }

  @Override
  public synchronized SinkWriter open(SinkRows given) {
    List<Field> own = given.columns().stream().map(this::columnFor).toList();
    Consumer<List<@Nullable Object>> check = declared.rowCheck(given);
    return new SinkWriter() {
      @Override
      public List<String> write(List<Change> changes) {
        List<String> refusals = new ArrayList<>();
        for (Change change : changes) {
          try {
            check.accept(change.values());
            take(change, given, own);
          } catch (SluiceException e) {
            refusals.add(e.getMessage());
          }
        }
        return refusals;
      }

      @Override
      public void writeError(String reason) {
        keep(null, withPayload(new HashMap<>(), PayloadWriter.error(reason)));
      }

      @Override
      public void close() {}
    };
  }

  static SluiceException tooMany(String kind) {
    return new SluiceException(
        ErrorCode.LIMIT_EXCEEDED,
        String.format(
            Locale.ROOT,
            "With connectors=memory a %s holds at most %,d rows, and this one was given more",
            kind,
            MOST_ROWS));
  }

  private static List<@Nullable Object> valuesOf(
      Map<Field, @Nullable Object> row, List<Field> wanted) {
    List<@Nullable Object> values = new ArrayList<>();
    wanted.forEach(column -> values.add(row.get(column)));
    return values;
  }

  /** Two queries may give one name different types. */
  private Field columnFor(Field given) {
    Field alike = new Field(Names.fold(given.name()), given.type());
    if (!columns.containsKey(alike)) {
      String name = given.name();
      for (int number = 2; isTaken(name); number++) {
        name = given.name() + "_" + number;
      }
      columns.put(alike, new Field(name, given.type()));
    }
    return requireNonNull(columns.get(alike));
  }

  private boolean isTaken(String name) {
    return columns().stream().anyMatch(column -> column.name().equalsIgnoreCase(name));
  }

  private void take(Change change, SinkRows given, List<Field> own) {
    RowKey key = new RowKey(given.key(change));
    if (change.removal()) {
      remove(key);
      return;
    }
    Map<Field, @Nullable Object> row = new HashMap<>();
    for (int column = 0; column < own.size(); column++) {
      row.put(own.get(column), change.values().get(column));
    }
    keep(
        given.keyColumns().isEmpty() ? null : key,
        payload.isEmpty() ? row : withPayload(row, given.encoder().encode(change.values())));
  }

  private Map<Field, @Nullable Object> withPayload(Map<Field, @Nullable Object> row, byte[] bytes) {
    Field column = payload.orElseThrow();
    row.put(
        column,
        column.type().equals(DataType.STRING)
            ? new String(bytes, StandardCharsets.UTF_8)
            : Bytes.wrap(bytes));
    return row;
  }

  private synchronized void keep(@Nullable Object key, Map<Field, @Nullable Object> row) {
    if (!overflowed) {
      rows.put(key == null ? rowsWithoutKey++ : key, row);
      overflowed = rows.size() > MOST_ROWS;
    }
  }

  private synchronized void remove(Object key) {
    rows.remove(key);
  }
}
