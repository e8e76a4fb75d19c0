package io.sluice.storage.sqlite;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.storage.LogSegment;
import io.sluice.storage.disk.Checksums;
import io.sluice.storage.segment.Segment;
import io.sluice.storage.wal.LogState;
import io.sluice.storage.wal.Manifest;
import java.util.List;

/** The manifest as tables of the database. */
record SqliteManifest(DataDirectory directory, SegmentTable table) implements Manifest {
  static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE log (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, state BLOB NOT"
              + " NULL)",
          "CREATE TABLE wal (first_file INTEGER NOT NULL)",
          "INSERT INTO wal VALUES (0)");

  @Override
  public List<Row> logs() {
    return directory.readOwnWrites(
        sql ->
            sql.rows(
                "SELECT name, id, state FROM log",
                row ->
                    new Row(
                        row.getString(1),
                        row.getLong(2),
                        Checksums.unseal(row.getBytes(3))
                            .map(state -> LogState.read(new StateReader(state))))));
  }

  @Override
  public List<Segment> segments(long log) {
    return directory.readOwnWrites(sql -> table.of(sql, holder(log)));
  }

  @Override
  public void create(String name, LogState state) {
    directory.write(
        sql ->
            sql.update(
                "INSERT OR IGNORE INTO log VALUES (?, ?, ?)", state.id(), name, seal(state)));
  }

  @Override
  public void change(
      LogState state, List<? extends LogSegment<?>> removed, List<? extends LogSegment<?>> added) {
    directory.write(
        sql -> {
          for (LogSegment<?> old : removed) {
            table.remove(sql, holder(state.id()), old.segment().file().name());
          }
          for (LogSegment<?> each : added) {
            table.add(sql, holder(state.id()), each.extent().firstNumber(), each.segment());
          }
          return sql.update("UPDATE log SET state = ? WHERE id = ?", seal(state), state.id());
        });
  }

  @Override
  public void delete(long log) {
    directory.write(
        sql -> {
          table.removeAll(sql, holder(log));
          return sql.update("DELETE FROM log WHERE id = ?", log);
        });
  }

  @Override
  public long firstWalFile() {
    return directory.readOwnWrites(sql -> sql.number("SELECT first_file FROM wal"));
  }

  @Override
  public void setFirstWalFile(long number) {
    directory.write(sql -> sql.update("UPDATE wal SET first_file = ?", number));
  }

  private static byte[] seal(LogState state) {
    StateWriter bytes = new StateWriter();
    state.write(bytes);
    return Checksums.seal(bytes.toBytes());
  }

  private static String holder(long log) {
    return "log " + log;
  }
}
