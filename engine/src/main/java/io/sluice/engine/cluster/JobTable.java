package io.sluice.engine.cluster;

import com.google.common.collect.Maps;
import io.sluice.storage.KeyedRows;
import io.sluice.storage.Storage;
import io.sluice.storage.disk.Checksums;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What is remembered of each standing query's job on a cluster. A row may outlive its query. */
public final class JobTable {
  private final KeyedRows rows;

  public JobTable(Storage storage) {
    this.rows = storage.rows("job", List.of("data"));
  }

  /** By the query's id; nothing for a row that is damaged. */
  public Map<Long, Optional<byte[]>> load() {
    return Maps.transformValues(
        rows.all(), row -> Checksums.unseal(row.get(0) instanceof byte[] data ? data : null));
  }

  public void save(long owner, byte[] data) {
    rows.change(List.of(), Map.of(owner, List.of(Checksums.seal(data))));
  }

  void delete(long owner) {
    rows.change(List.of(owner), Map.of());
  }
}
