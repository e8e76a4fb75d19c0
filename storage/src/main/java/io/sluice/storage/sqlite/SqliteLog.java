package io.sluice.storage.sqlite;

import io.sluice.core.spi.Bytes;
import io.sluice.storage.Log;
import io.sluice.storage.LogRecord;
import io.sluice.storage.RecordCodec;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/** A log as rows of the database, in tables that all logs share. */
record SqliteLog<E extends LogRecord>(DataDirectory directory, String name, RecordCodec<E> codec)
    implements Log<E> {
  static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE IF NOT EXISTS journal (name TEXT PRIMARY KEY, trimmed INTEGER NOT NULL,"
              + " head BLOB NOT NULL)",
          """
          CREATE TABLE entry (
            number INTEGER NOT NULL, journal TEXT NOT NULL, end_event INTEGER NOT NULL,
            arrived_at INTEGER NOT NULL, only_cti INTEGER NOT NULL, data BLOB)\
          """,
          "CREATE UNIQUE INDEX entry_by_journal ON entry (journal, number, end_event, arrived_at)",
          "CREATE INDEX cti_by_journal ON entry (journal, number) WHERE only_cti",
          "CREATE TABLE IF NOT EXISTS gate (journal TEXT PRIMARY KEY, number INTEGER NOT NULL,"
              + " state BLOB NOT NULL)");

  /** A page of records stops growing at about this size. */
  private static final int PAGE_BYTES = 256 << 10;

  /** One transaction trims no more, so that writers do not wait long for it. */
  private static final int MOST_TRIMMED = 5_000;

  private record Row(long number, long endEvent, long time, Bytes data) {}

  @Override
  public Optional<Bytes> head() {
    return one("SELECT head FROM journal WHERE name = ?", row -> bytes(row, 1), name);
  }

  @Override
  public Optional<WriterState> writerState() {
    return one(
        "SELECT number, state FROM gate WHERE journal = ?",
        row -> new WriterState(row.getLong(1), bytes(row, 2)),
        name);
  }

  @Override
  public void append(List<E> records, Bytes head, Optional<WriterState> writerState) {
    directory.write(
        sql -> {
          for (E record : records) {
            sql.update(
                "INSERT OR REPLACE INTO entry VALUES (?, ?, ?, ?, ?, ?)",
                record.number(),
                name,
                record.endEvent(),
                record.time(),
                record.isProvisional(),
                codec.encode(record));
          }
          if (writerState.isPresent()) {
            sql.update(
                "INSERT OR REPLACE INTO gate VALUES (?, ?, ?)",
                name,
                writerState.get().number(),
                writerState.get().state().toArray());
          }
          return sql.update(
              "INSERT INTO journal VALUES (?, 0, ?) ON CONFLICT DO UPDATE SET head = excluded.head",
              name,
              head.toArray());
        });
  }

  @Override
  public List<E> after(long number) {
    AtomicLong bytes = new AtomicLong();
    // Decoded after the connection is free again.
    return directory
        .read(
            sql ->
                sql.rowsWhile(
                    "SELECT number, end_event, arrived_at, data FROM entry WHERE journal = ? AND"
                        + " number > ? ORDER BY number",
                    row -> new Row(row.getLong(1), row.getLong(2), row.getLong(3), bytes(row, 4)),
                    row -> bytes.addAndGet(row.data.length()) < PAGE_BYTES,
                    name,
                    number))
        .stream()
        .map(row -> codec.decode(row.number, row.endEvent, row.time, row.data.toArray()))
        .toList();
  }

  @Override
  public OptionalLong first(long event, long time) {
    return one(
            "SELECT number FROM entry WHERE journal = ? AND end_event > ? AND arrived_at >= ? ORDER"
                + " BY number LIMIT 1",
            row -> row.getLong(1),
            name,
            event,
            time)
        .stream()
        .mapToLong(Long::longValue)
        .findFirst();
  }

  @Override
  public long floor(long number) {
    return directory.read(
        sql ->
            sql.number(
                "SELECT max(number) FROM entry WHERE journal = ? AND number <= ?", name, number));
  }

  @Override
  public long trimmed() {
    return directory.read(
        sql -> sql.number("SELECT max(trimmed) FROM journal WHERE name = ?", name));
  }

  @Override
  public void trim(long through) {
    for (boolean more = true; more; ) {
      long step =
          one(
                  "SELECT number FROM entry WHERE journal = ? AND number <= ? ORDER BY number LIMIT"
                      + " 1 OFFSET ?",
                  row -> row.getLong(1),
                  name,
                  through,
                  MOST_TRIMMED)
              .orElse(through);
      directory.write(
          sql -> {
            sql.update("UPDATE journal SET trimmed = max(trimmed, ?) WHERE name = ?", step, name);
            return sql.update("DELETE FROM entry WHERE journal = ? AND number <= ?", name, step);
          });
      more = step < through;
    }
  }

  @Override
  public void compact(long through) {
    String which =
        " FROM entry INDEXED BY cti_by_journal WHERE journal = ? AND number <= ? AND only_cti";
    if (directory.read(sql -> sql.number("SELECT count(*)" + which, name, through)) > 0) {
      directory.write(sql -> sql.update("DELETE" + which, name, through));
    }
  }

  private <T> Optional<T> one(
      String query, SqliteConnection.RowReader<T> reader, Object... arguments) {
    return directory.read(sql -> sql.rows(query, reader, arguments)).stream().findFirst();
  }

  private static Bytes bytes(ResultSet row, int column) throws SQLException {
    return Bytes.wrap(Objects.requireNonNullElse(row.getBytes(column), new byte[0]));
  }
}
