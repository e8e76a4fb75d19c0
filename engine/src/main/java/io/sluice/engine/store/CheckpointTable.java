package io.sluice.engine.store;

import java.util.List;
import java.util.Optional;

/** The stored checkpoints of views and standing queries: each one's first and its last two. */
public final class CheckpointTable {
  static final List<String> SCHEMA =
      List.of(
          """
          CREATE TABLE checkpoint (
            owner INTEGER NOT NULL, generation INTEGER NOT NULL, parts_after INTEGER NOT NULL,
            data BLOB, PRIMARY KEY (owner, generation, parts_after))\
          """);

  private final Store store;

  public CheckpointTable(Store store) {
    this.store = store;
  }

  /** The newest first. */
  public List<Long> generations(long owner) {
    return store.read(
        sql ->
            sql.rows(
                "SELECT DISTINCT generation FROM checkpoint WHERE owner = ? ORDER BY 1 DESC",
                row -> row.getLong(1),
                owner));
  }

  /** Its parts; nothing if it is damaged. */
  public Optional<List<byte[]>> load(long owner, long generation) {
    List<Optional<byte[]>> parts =
        store.read(
            sql ->
                sql.rows(
                    "SELECT data FROM checkpoint WHERE owner = ? AND generation = ? ORDER BY"
                        + " parts_after DESC",
                    row -> Checksums.unseal(row.getBytes(1)),
                    owner,
                    generation));
    return parts.contains(Optional.empty())
        ? Optional.empty()
        : Optional.of(parts.stream().map(Optional::orElseThrow).toList());
  }

  /** Adds a checkpoint, unless its owner is gone, and deletes all others but the first and one. */
  public void save(long owner, long generation, List<byte[]> parts, long alsoKept) {
    store.write(
        sql -> {
          sql.update(
              "DELETE FROM checkpoint WHERE owner = ? AND generation NOT IN (0, ?)",
              owner,
              alsoKept);
          int left = parts.size();
          for (byte[] part : parts) {
            sql.update(
                "INSERT INTO checkpoint SELECT id, ?, ?, ? FROM catalog WHERE id = ?",
                generation,
                --left,
                Checksums.seal(part),
                owner);
          }
          return parts.size();
        });
  }
}
