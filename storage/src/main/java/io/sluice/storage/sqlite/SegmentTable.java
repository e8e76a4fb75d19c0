package io.sluice.storage.sqlite;

import static java.util.Objects.requireNonNull;

import io.sluice.storage.segment.Segment;
import io.sluice.storage.segment.SegmentFile;
import io.sluice.storage.segment.SegmentStore;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which logs and checkpoints have which segments. A file has one reference for as long as the table
 * has its row. Used only under the directory's lock for writing.
 */
final class SegmentTable {
  static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE segment (file TEXT PRIMARY KEY, summary BLOB NOT NULL)",
          "CREATE TABLE segment_use (holder TEXT NOT NULL, file TEXT NOT NULL, place INTEGER NOT"
              + " NULL, PRIMARY KEY (holder, file)) WITHOUT ROWID",
          "CREATE INDEX segment_use_by_file ON segment_use (file)");

  private final SegmentStore store;
  private final Map<String, SegmentFile> files = new HashMap<>();

  /** A commit that seemed to fail may be there after a crash, until another has followed it. */
  private final List<SegmentFile> doubtful = new ArrayList<>();

  SegmentTable(SegmentStore store) {
    this.store = store;
  }

  void recover(SqliteConnection sql) throws SQLException, IOException {
    files.putAll(
        store.recover(Set.copyOf(sql.rows("SELECT file FROM segment", row -> row.getString(1)))));
  }

  /** Each with a new reference. */
  List<Segment> of(SqliteConnection sql, String holder) throws SQLException {
    return load(
        sql,
        "SELECT file, summary FROM segment_use JOIN segment USING (file) WHERE holder = ? ORDER BY"
            + " place",
        holder);
  }

  /** Each with a new reference. */
  List<Segment> all(SqliteConnection sql) throws SQLException {
    return load(sql, "SELECT file, summary FROM segment");
  }

  private List<Segment> load(SqliteConnection sql, String query, Object... arguments)
      throws SQLException {
    List<Segment> segments = new ArrayList<>();
    try {
      sql.rows(
          query,
          row ->
              segments.add(
                  store.load(
                      requireNonNull(files.get(row.getString(1))), SqliteConnection.bytes(row, 2))),
          arguments);
      return segments;
    } catch (SQLException | RuntimeException e) {
      segments.forEach(Segment::close);
      throw e;
    }
  }

  void add(SqliteConnection sql, String holder, long place, Segment segment) throws SQLException {
    SegmentFile file = segment.file();
    sql.update("INSERT OR IGNORE INTO segment_use VALUES (?, ?, ?)", holder, file.name(), place);
    if (!files.containsKey(file.name())) {
      sql.update("INSERT INTO segment VALUES (?, ?)", file.name(), segment.summary().toArray());
      file.retain();
      files.put(file.name(), file);
      sql.afterRollback(() -> doubtful.add(files.remove(file.name())));
      sql.afterCommit(this::releaseDoubtful);
    }
  }

  void remove(SqliteConnection sql, String holder, String file) throws SQLException {
    sql.update("DELETE FROM segment_use WHERE holder = ? AND file = ?", holder, file);
    if (sql.update(
            "DELETE FROM segment WHERE file = ?1 AND NOT EXISTS (SELECT * FROM segment_use WHERE"
                + " file = ?1)",
            file)
        > 0) {
      SegmentFile gone = requireNonNull(files.remove(file));
      sql.afterCommit(gone::release);
      sql.afterRollback(() -> files.put(file, gone));
    }
  }

  void removeAll(SqliteConnection sql, String holder) throws SQLException {
    for (String file :
        sql.rows(
            "SELECT file FROM segment_use WHERE holder = ?", row -> row.getString(1), holder)) {
      remove(sql, holder, file);
    }
  }

  private void releaseDoubtful() {
    doubtful.forEach(SegmentFile::release);
    doubtful.clear();
  }
}
