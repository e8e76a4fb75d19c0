package io.sluice.gateway.store;

import java.util.List;
import java.util.Optional;

/** The stored checkpoints of views and standing queries: each one's first and its last two. */
public final class CheckpointTable {
  static final List<String> SCHEMA =
      List.of(
          """
          CREATE TABLE checkpoint (
            owner INTEGER NOT NULL, generation INTEGER NOT NULL, data BLOB,
            PRIMARY KEY (owner, generation))\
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
                "SELECT generation FROM checkpoint WHERE owner = ? ORDER BY 1 DESC",
                row -> row.getLong(1),
                owner));
  }

  /** Nothing if it is damaged. */
  public Optional<byte[]> load(long owner, long generation) {
    return store.read(
        sql ->
            sql.rows(
                    "SELECT data FROM checkpoint WHERE owner = ? AND generation = ?",
                    row -> Checksums.unseal(row.getBytes(1)),
                    owner,
                    generation)
                .get(0));
  }

  /** Adds a checkpoint, unless its owner is gone, and deletes all others but the first and one. */
  public void save(long owner, long generation, byte[] data, long alsoKept) {
    byte[] sealed = Checksums.seal(data);
    store.write(
        sql -> {
          sql.update(
              "DELETE FROM checkpoint WHERE owner = ? AND generation NOT IN (0, ?)",
              owner,
              alsoKept);
          return sql.update(
              "INSERT INTO checkpoint SELECT id, ?, ? FROM catalog WHERE id = ?",
              generation,
              sealed,
              owner);
        });
  }
}
