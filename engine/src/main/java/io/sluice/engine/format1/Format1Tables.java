package io.sluice.engine.format1;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.Bytes;
import io.sluice.core.state.BatchCodec;
import io.sluice.core.state.StateReader;
import io.sluice.core.time.RowNotice;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.EntryCodec;
import io.sluice.engine.journal.Head;
import io.sluice.engine.journal.LatestTimes;
import io.sluice.engine.journal.LogPosition;
import io.sluice.planner.format1.Format1Definitions;
import io.sluice.planner.format1.Format1Spellings;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.storage.Log;
import io.sluice.storage.Storage;
import io.sluice.storage.disk.Checksums;
import io.sluice.storage.sqlite.Migration;
import io.sluice.storage.sqlite.SqliteConnection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites the catalog and the journals. Checkpoints need plans, and so are migrated later. */
public final class Format1Tables implements Migration {
  private static final int PAGE_ENTRIES = 1024;
  private static final int PAGE_BYTES = 2 << 20;

  /** How every stored definition began. */
  private static final Pattern CREATE =
      Pattern.compile(
          "CREATE (?:MATERIALIZED |PROTOBUF )?(STREAM|TABLE|VIEW|SINK|QUERY|CONNECTION|SCHEMA)"
              + " (?:\"((?:[^\"]|\"\")*+)\"|(\\w+))");

  private record Row(long number, long endEvent, long time, Bytes data) {}

  private record OldJournal(String name, long trimmed, Bytes head, String owner) {}

  @Override
  public void run(SqliteConnection sql, Storage storage) throws SQLException {
    sql.update("ALTER TABLE job RENAME COLUMN owner TO id");
    nameDefinitions(sql);
    keepSpellings(sql);
    for (OldJournal journal :
        sql.rows(
            "SELECT name, trimmed, head, coalesce((SELECT c.name FROM catalog c WHERE c.id ="
                + " CAST(j.name AS INTEGER)), '') FROM journal j",
            row ->
                new OldJournal(
                    row.getString(1),
                    row.getLong(2),
                    SqliteConnection.bytes(row, 3),
                    row.getString(4)))) {
      copy(journal, sql, storage);
    }
    for (String table : List.of("entry", "journal", "gate")) {
      sql.update("DROP TABLE " + table);
    }
  }

  private static void nameDefinitions(SqliteConnection sql) throws SQLException {
    for (String column : List.of("kind", "name", "on_cluster")) {
      sql.update("ALTER TABLE catalog ADD COLUMN " + column);
    }
    for (Map.Entry<Long, String> row :
        sql.rows(
            "SELECT id, sql FROM catalog", each -> Map.entry(each.getLong(1), each.getString(2)))) {
      Matcher create = CREATE.matcher(row.getValue());
      String kind = "STREAM";
      String name = "unreadable_" + row.getKey();
      if (create.lookingAt()) {
        kind = create.group(1);
        name = create.group(2) == null ? create.group(3) : create.group(2).replace("\"\"", "\"");
      }
      sql.update(
          "UPDATE catalog SET sql = ?, kind = ?, name = ?, on_cluster = id IN (SELECT id FROM job)"
              + " WHERE id = ?",
          Format1Definitions.upgrade(row.getValue()),
          kind,
          name,
          row.getKey());
    }
  }

  private static void keepSpellings(SqliteConnection sql) throws SQLException {
    Format1Spellings spellings = new Format1Spellings();
    for (Map.Entry<String, String> stream :
        sql.rows(
            "SELECT name, sql FROM catalog WHERE kind IN ('STREAM', 'TABLE')",
            each -> Map.entry(each.getString(1), each.getString(2)))) {
      spellings.add(stream.getKey(), stream.getValue());
    }
    for (Map.Entry<Long, String> query :
        sql.rows(
            "SELECT id, sql FROM catalog WHERE kind IN ('VIEW', 'QUERY')",
            each -> Map.entry(each.getLong(1), each.getString(2)))) {
      sql.update(
          "UPDATE catalog SET sql = ? WHERE id = ?",
          spellings.upgrade(query.getValue()),
          query.getKey());
    }
  }

  /** What is damaged stays so, and fails only those who read it. */
  private static void copy(OldJournal journal, SqliteConnection sql, Storage storage)
      throws SQLException {
    EntryCodec codec = new EntryCodec(journal.owner, journal.name);
    Log<Entry> log = storage.log(journal.name, codec);
    Map<String, ScanColumn> columns = new HashMap<>();
    LatestTimes latest = LatestTimes.NONE;
    long events = -1;
    for (List<Row> rows = page(journal, 0, sql);
        !rows.isEmpty();
        rows = page(journal, rows.get(rows.size() - 1).number, sql)) {
      List<Entry> entries = new ArrayList<>();
      for (Row row : rows) {
        Optional<StateReader> state = unseal(row.data);
        Entry entry =
            state.isPresent()
                ? entry(row, state.get(), columns)
                : beforeGap(row, events < 0 ? row.endEvent - 1 : events);
        entries.add(entry);
        events = entry.endEvent();
        latest =
            journal.trimmed > 0 ? latest.plus(entry.arrival(), entry.arrival().size()) : latest;
      }
      log.makeRoom();
      log.append(entries, journal.head, Optional.empty());
    }
    // It does not say how late the events were that it has lost, so those that it has stand in.
    log.trim(new Log.Trim(journal.trimmed, latest.encode()));
    log.append(
        List.of(),
        unseal(journal.head)
            .map(state -> codec.encode(head(state), List.of()))
            .orElse(journal.head),
        sql
            .rows(
                "SELECT number, state FROM gate WHERE journal = ?",
                row -> new Log.WriterState(row.getLong(1), SqliteConnection.bytes(row, 2)),
                journal.name)
            .stream()
            .findFirst());
  }

  private static List<Row> page(OldJournal journal, long after, SqliteConnection sql)
      throws SQLException {
    AtomicLong bytes = new AtomicLong();
    return sql.rowsWhile(
        "SELECT number, end_event, arrived_at, data FROM entry WHERE journal = ? AND number > ?"
            + " ORDER BY number LIMIT ?",
        row ->
            new Row(row.getLong(1), row.getLong(2), row.getLong(3), SqliteConnection.bytes(row, 4)),
        row -> bytes.addAndGet(row.data.length()) < PAGE_BYTES,
        journal.name,
        after,
        PAGE_ENTRIES);
  }

  /** Stands for a damaged entry: it has no events, so the next one shows that they are missing. */
  private static Entry beforeGap(Row row, long events) {
    return Entry.of(row.number, events, Arrival.ofCti(row.time, TimeGate.NO_CTI, false), 0);
  }

  private static Entry entry(Row row, StateReader state, Map<String, ScanColumn> known) {
    long cti = state.readLong();
    boolean ends = state.readBoolean();
    List<ScanColumn> columns =
        state.readList().stream()
            .map(label -> known.computeIfAbsent((String) label, Format1Labels::parse))
            .toList();
    Batch batch = state.readBoolean() ? BatchCodec.read(state) : null;
    List<FieldFault> faults = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      faults.add(
          new FieldFault(
              state.readInt(),
              state.readList().stream().map(step -> ((Long) step).intValue()).toList(),
              text(state)));
    }
    List<RowNotice> late = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      int lateRow = state.readInt();
      String reason = text(state);
      late.add(new RowNotice(lateRow, () -> reason));
    }
    return Entry.of(
        row.number,
        row.endEvent,
        new Arrival(row.time, columns, batch, faults, late, cti, ends, null));
  }

  private static Head head(StateReader state) {
    LogPosition end = new LogPosition(state.readLong(), state.readLong());
    Map<String, String> offsets = new HashMap<>();
    ((Map<?, ?>) requireNonNull(state.readValue()))
        .forEach((partition, offset) -> offsets.put((String) partition, (String) offset));
    return new Head(
        end, offsets, new LogPosition(state.readLong(), state.readLong()), text(state), false);
  }

  static String text(StateReader state) {
    return (String) requireNonNull(state.readValue());
  }

  private static Optional<StateReader> unseal(Bytes sealed) {
    return Checksums.unseal(sealed.toArray()).map(StateReader::new);
  }
}
