package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.state.RowKey;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** Gives a keyed sink only the last change of each key, so that an update is one upsert. */
record LastChanges(SinkRows rows, SinkWriter writer) implements SinkWriter {
  @Override
  public List<String> write(List<Change> changes) throws InterruptedException {
    Map<RowKey, Change> last = new LinkedHashMap<>();
    for (Change change : changes) {
      RowKey key = new RowKey(rows.key(change));
      last.remove(key);
      last.put(key, change);
    }
    return writer.write(List.copyOf(last.values()));
  }

  @Override
  public void writeError(String reason) throws InterruptedException {
    writer.writeError(reason);
  }

  @Override
  public OptionalInt rowsPerWrite() {
    return writer.rowsPerWrite();
  }

  @Override
  public Duration linger() {
    return writer.linger();
  }

  @Override
  public List<String> finish(byte[] intent) throws InterruptedException {
    return writer.finish(intent);
  }

  @Override
  public void close() {
    writer.close();
  }
}
