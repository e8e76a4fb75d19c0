package io.sluice.engine.store;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The stored journals. Entries are numbered in one order across all of them. */
public final class JournalTable {
  static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE journal (name TEXT PRIMARY KEY, trimmed INTEGER NOT NULL, head BLOB NOT"
              + " NULL)",
          """
          CREATE TABLE entry (
            number INTEGER PRIMARY KEY, journal TEXT NOT NULL, end_event INTEGER NOT NULL,
            arrived_at INTEGER NOT NULL, only_cti INTEGER NOT NULL, data BLOB)\
          """,
          "CREATE INDEX entry_by_journal ON entry (journal, number, end_event, arrived_at)",
          "CREATE INDEX cti_by_journal ON entry (journal, number) WHERE only_cti",
          "CREATE TABLE gate (journal TEXT PRIMARY KEY, number INTEGER NOT NULL, state BLOB NOT"
              + " NULL)");

  /** A page of entries stops growing at about this size. */
  private static final int PAGE_BYTES = 256 << 10;

  /** One transaction trims no more, so that writers do not wait long for it. */
  private static final int MOST_TRIMMED = 5_000;

  /** What must be known to go on writing a journal. */
  public static final class Saved {
    public final long trimmed;
    public final byte[] head;
    public final long gateNumber;
    public final byte @Nullable [] gate;

    Saved(long trimmed, byte[] head, long gateNumber, byte @Nullable [] gate) {
      this.trimmed = trimmed;
      this.head = head;
      this.gateNumber = gateNumber;
      this.gate = gate;
    }
  }

  /** An entry as it is stored. */
  public static final class Row {
    public final long number;
    public final long endEvent;
    public final long arrivedAt;
    final boolean onlyCti;
    public final byte[] data;

    public Row(long number, long endEvent, long arrivedAt, boolean onlyCti, byte[] data) {
      this.onlyCti = onlyCti;
      this.number = number;
      this.endEvent = endEvent;
      this.arrivedAt = arrivedAt;
      this.data = data;
    }
  }

  private final Store store;

  public JournalTable(Store store) {
    this.store = store;
  }

  public List<String> names() {
    return store.read(sql -> sql.rows("SELECT name FROM journal", row -> row.getString(1)));
  }

  /** No journal has had an entry with a higher number. */
  public long lastNumber() {
    return store.read(
        sql ->
            Math.max(
                sql.number("SELECT max(number) FROM entry"),
                sql.number("SELECT max(trimmed) FROM journal")));
  }

  public Optional<Saved> load(String name) {
    return store
        .read(
            sql ->
                sql.rows(
                    "SELECT trimmed, head, number, state FROM journal LEFT JOIN gate ON journal ="
                        + " name WHERE name = ?",
                    row ->
                        new Saved(row.getLong(1), row.getBytes(2), row.getLong(3), row.getBytes(4)),
                    name))
        .stream()
        .findFirst();
  }

  /**
   * Adds entries in one commit, and makes the journal if it is new.
   *
   * @param gate the time gate after the entry {@code gateNumber}; null to keep the one before
   */
  public void append(
      String name,
      long trimmed,
      List<Row> rows,
      byte[] head,
      long gateNumber,
      byte @Nullable [] gate) {
    store.write(
        sql -> {
          for (Row row : rows) {
            sql.update(
                "INSERT OR REPLACE INTO entry VALUES (?, ?, ?, ?, ?, ?)",
                row.number,
                name,
                row.endEvent,
                row.arrivedAt,
                row.onlyCti,
                row.data);
          }
          if (gate != null) {
            sql.update("INSERT OR REPLACE INTO gate VALUES (?, ?, ?)", name, gateNumber, gate);
          }
          return sql.update(
              "INSERT INTO journal VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET head = excluded.head",
              name,
              trimmed,
              head);
        });
  }

  /** The next few entries. */
  public List<Row> after(String name, long number) {
    AtomicLong bytes = new AtomicLong();
    return store.read(
        sql ->
            sql.rowsWhile(
                "SELECT number, end_event, arrived_at, only_cti, data FROM entry WHERE journal = ?"
                    + " AND number > ? ORDER BY number",
                row ->
                    new Row(
                        row.getLong(1),
                        row.getLong(2),
                        row.getLong(3),
                        row.getBoolean(4),
                        Objects.requireNonNullElse(row.getBytes(5), new byte[0])),
                row -> bytes.addAndGet(row.data.length) < PAGE_BYTES,
                name,
                number));
  }

  /** The number of the first entry that holds the event or a later one, and is not older. */
  public OptionalLong first(String name, long event, long arrivedAt) {
    return store
        .read(
            sql ->
                sql.rows(
                    "SELECT number FROM entry WHERE journal = ? AND end_event > ? AND arrived_at >="
                        + " ? ORDER BY number LIMIT 1",
                    row -> row.getLong(1),
                    name,
                    event,
                    arrivedAt))
        .stream()
        .mapToLong(Long::longValue)
        .findFirst();
  }

  /**
   * The entry, at or before the given one, up to which one call of {@link #trim} should go; or 0.
   */
  public long trimStep(String name, long through) {
    return store.read(
        sql ->
            sql.number(
                "SELECT max(number) FROM (SELECT number FROM entry WHERE journal = ? AND number <="
                    + " ? ORDER BY number LIMIT ?)",
                name,
                through,
                MOST_TRIMMED));
  }

  public void trim(String name, long through) {
    store.write(
        sql -> {
          sql.update("UPDATE journal SET trimmed = max(trimmed, ?) WHERE name = ?", through, name);
          return sql.update("DELETE FROM entry WHERE journal = ? AND number <= ?", name, through);
        });
  }

  /** Deletes the entries up to the given one that hold nothing but a CTI. */
  public void deleteCtis(String name, long through) {
    String which =
        " FROM entry INDEXED BY cti_by_journal WHERE journal = ? AND number <= ? AND only_cti";
    if (store.read(sql -> sql.number("SELECT count(*)" + which, name, through)) > 0) {
      store.write(sql -> sql.update("DELETE" + which, name, through));
    }
  }

  public void delete(String name) {
    store.write(
        sql -> {
          sql.update("DELETE FROM journal WHERE name = ?", name);
          sql.update("DELETE FROM gate WHERE journal = ?", name);
          return sql.update("DELETE FROM entry WHERE journal = ?", name);
        });
  }
}
