package io.sluice.engine.format1;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.Bytes;
import io.sluice.core.state.BatchCodec;
import io.sluice.core.state.StateReader;
import io.sluice.core.time.RowNotice;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.EntryCodec;
import io.sluice.engine.journal.Head;
import io.sluice.engine.journal.LogPosition;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.storage.Checksums;
import io.sluice.storage.Log;
import io.sluice.storage.LogRecord;
import io.sluice.storage.RecordCodec;
import io.sluice.storage.Storage;
import io.sluice.storage.sqlite.Migration;
import io.sluice.storage.sqlite.SqliteConnection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites the catalog and the journals. Checkpoints need plans, and so are migrated later. */
public final class Format1Tables implements Migration {
  private static final int PAGE_ENTRIES = 16;

  /** How every stored definition began. */
  private static final Pattern CREATE =
      Pattern.compile(
          "CREATE (?:MATERIALIZED |PROTOBUF )?(STREAM|TABLE|VIEW|SINK|QUERY|CONNECTION|SCHEMA)"
              + " (?:\"((?:[^\"]|\"\")*+)\"|(\\w+))");

  private record Row(long number, long endEvent, long time, boolean onlyCti, Bytes data) {}

  /** An entry in its new stored form, or in its old one if that is damaged. */
  private record Stored(Row row, Bytes data) implements LogRecord {
    @Override
    public long number() {
      return row.number;
    }

    @Override
    public long endEvent() {
      return row.endEvent;
    }

    @Override
    public long time() {
      return row.time;
    }

    @Override
    public boolean isProvisional() {
      return row.onlyCti;
    }

    @Override
    public long bytes() {
      return data.length();
    }
  }

  private static final class Verbatim implements RecordCodec<Stored> {
    @Override
    public byte[] encode(Stored record) {
      return record.data.toArray();
    }

    @Override
    public Stored decode(long number, long endEvent, long time, byte[] data) {
      return new Stored(new Row(number, endEvent, time, false, Bytes.wrap(data)), Bytes.wrap(data));
    }
  }

  @Override
  public void setAside(SqliteConnection sql) throws SQLException {
    sql.update("DROP INDEX cti_by_journal");
    sql.update("DROP INDEX entry_by_journal");
    sql.update("ALTER TABLE entry RENAME TO old_entry");
    sql.update("CREATE INDEX old_entry_by_journal ON old_entry (journal, number)");
  }

  @Override
  public void fill(SqliteConnection sql, Storage storage) throws SQLException {
    sql.update("ALTER TABLE job RENAME COLUMN owner TO id");
    nameDefinitions(sql);
    for (Map.Entry<String, Bytes> journal :
        sql.rows(
            "SELECT name, head FROM journal", row -> Map.entry(row.getString(1), bytes(row, 2)))) {
      copy(journal.getKey(), journal.getValue(), sql, storage);
    }
    sql.update("DROP TABLE old_entry");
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
          "UPDATE catalog SET kind = ?, name = ?, on_cluster = id IN (SELECT id FROM job) WHERE id"
              + " = ?",
          kind,
          name,
          row.getKey());
    }
  }

  /** What is damaged stays so, and fails only those who read it. */
  private static void copy(String name, Bytes oldHead, SqliteConnection sql, Storage storage)
      throws SQLException {
    EntryCodec codec = new EntryCodec(name);
    Log<Stored> log = storage.log(name, new Verbatim());
    Map<String, ScanColumn> columns = new HashMap<>();
    for (boolean more = true; more; ) {
      List<Row> rows =
          sql.rows(
              "SELECT number, end_event, arrived_at, only_cti, data FROM old_entry WHERE journal ="
                  + " ? ORDER BY number LIMIT ?",
              row ->
                  new Row(
                      row.getLong(1),
                      row.getLong(2),
                      row.getLong(3),
                      row.getBoolean(4),
                      bytes(row, 5)),
              name,
              PAGE_ENTRIES);
      more = !rows.isEmpty();
      if (more) {
        // First, so that the new entries take the room of the old.
        sql.update(
            "DELETE FROM old_entry WHERE journal = ? AND number <= ?",
            name,
            rows.get(rows.size() - 1).number);
      }
      List<Stored> page = new ArrayList<>();
      for (Row row : rows) {
        page.add(
            new Stored(
                row,
                unseal(row.data)
                    .map(state -> Bytes.wrap(codec.encode(entry(row, state, columns))))
                    .orElse(row.data)));
      }
      log.append(
          page,
          more
              ? oldHead
              : unseal(oldHead).map(state -> codec.encode(head(state), List.of())).orElse(oldHead),
          Optional.empty());
    }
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
    return new Entry(
        row.number,
        row.endEvent,
        new Arrival(row.time, columns, batch, faults, late, cti, ends, null),
        0);
  }

  private static Head head(StateReader state) {
    LogPosition end = new LogPosition(state.readLong(), state.readLong());
    Map<String, String> offsets = new HashMap<>();
    ((Map<?, ?>) requireNonNull(state.readValue()))
        .forEach((partition, offset) -> offsets.put((String) partition, (String) offset));
    return new Head(end, offsets, new LogPosition(state.readLong(), state.readLong()), text(state));
  }

  static String text(StateReader state) {
    return (String) requireNonNull(state.readValue());
  }

  private static Optional<StateReader> unseal(Bytes sealed) {
    return Checksums.unseal(sealed.toArray()).map(StateReader::new);
  }

  private static Bytes bytes(ResultSet row, int column) throws SQLException {
    return Bytes.wrap(Objects.requireNonNullElse(row.getBytes(column), new byte[0]));
  }
}
