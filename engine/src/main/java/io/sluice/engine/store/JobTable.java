package io.sluice.engine.store;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What is remembered of each standing query's job on a cluster. A row may outlive its query. */
public final class JobTable {
  static final List<String> SCHEMA =
      List.of("CREATE TABLE job (owner INTEGER PRIMARY KEY, data BLOB NOT NULL)");

  private final Store store;

  public JobTable(Store store) {
    this.store = store;
  }

  /** By the query's id; nothing for a row that is damaged. */
  public Map<Long, Optional<byte[]>> load() {
    return store
        .read(
            sql ->
                sql.rows(
                    "SELECT owner, data FROM job",
                    row -> Map.entry(row.getLong(1), Checksums.unseal(row.getBytes(2)))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public void save(long owner, byte[] data) {
    store.write(
        sql -> sql.update("INSERT OR REPLACE INTO job VALUES (?, ?)", owner, Checksums.seal(data)));
  }

  public void delete(long owner) {
    store.write(sql -> sql.update("DELETE FROM job WHERE owner = ?", owner));
  }
}
