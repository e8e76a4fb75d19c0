package io.sluice.storage.sqlite;

import io.sluice.storage.CheckpointStore;
import io.sluice.storage.disk.Checksums;
import io.sluice.storage.segment.Segment;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checkpoints as rows of the database, one for each part. */
record SqliteCheckpoints(DataDirectory directory, SegmentTable table) implements CheckpointStore {
  static final String SCHEMA =
      """
      CREATE TABLE IF NOT EXISTS checkpoint (
        owner INTEGER NOT NULL, generation INTEGER NOT NULL, parts_after INTEGER NOT NULL,
        data BLOB, PRIMARY KEY (owner, generation, parts_after))\
      """;

  @Override
  public List<Long> generations(long owner) {
    return directory.read(sql -> generations(sql, owner));
  }

  @Override
  public Optional<List<byte[]>> load(long owner, long generation) {
    List<Optional<byte[]>> parts =
        directory.read(
            sql ->
                sql.rows(
                    "SELECT data FROM checkpoint WHERE owner = ? AND generation = ? ORDER BY"
                        + " parts_after DESC",
                    row -> Checksums.unseal(row.getBytes(1)),
                    owner,
                    generation));
    return parts.isEmpty() || parts.contains(Optional.empty())
        ? Optional.empty()
        : Optional.of(parts.stream().map(Optional::orElseThrow).toList());
  }

  @Override
  public List<Segment> segments(long owner, long generation) {
    return directory.readOwnWrites(sql -> table.of(sql, holder(owner, generation)));
  }

  @Override
  public void save(
      long owner, long generation, List<byte[]> parts, List<Segment> segments, Set<Long> kept) {
    directory.write(
        sql -> {
          delete(sql, owner, generation);
          for (int place = 0; place < segments.size(); place++) {
            table.add(sql, holder(owner, generation), place, segments.get(place));
          }
          for (long old : generations(sql, owner)) {
            if (!kept.contains(old)) {
              delete(sql, owner, old);
            }
          }
          int left = parts.size();
          for (byte[] part : parts) {
            sql.update(
                "INSERT INTO checkpoint VALUES (?, ?, ?, ?)",
                owner,
                generation,
                --left,
                Checksums.seal(part));
          }
          return parts.size();
        });
  }

  @Override
  public void retain(Set<Long> owners) {
    for (long owner :
        directory.read(
            sql -> sql.rows("SELECT DISTINCT owner FROM checkpoint", row -> row.getLong(1)))) {
      if (!owners.contains(owner)) {
        directory.write(
            sql -> {
              for (long generation : generations(sql, owner)) {
                delete(sql, owner, generation);
              }
              return true;
            });
      }
    }
  }

  private void delete(SqliteConnection sql, long owner, long generation) throws SQLException {
    sql.update("DELETE FROM checkpoint WHERE owner = ? AND generation = ?", owner, generation);
    table.removeAll(sql, holder(owner, generation));
  }

  private static String holder(long owner, long generation) {
    return "checkpoint " + owner + " " + generation;
  }

  private static List<Long> generations(SqliteConnection sql, long owner) throws SQLException {
    return sql.rows(
        "SELECT DISTINCT generation FROM checkpoint WHERE owner = ? ORDER BY 1 DESC",
        row -> row.getLong(1),
        owner);
  }
}
