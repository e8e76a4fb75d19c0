package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.SinkWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives a keyed sink only the last change of each key, so that an update is one upsert. */
record LastChanges(SinkRows rows, SinkWriter writer) implements SinkWriter {
  @Override
  public List<String> write(List<Change> changes) throws InterruptedException {
    Map<List<@Nullable Object>, Change> last = new LinkedHashMap<>();
    for (Change change : changes) {
      List<@Nullable Object> key = rows.key(change);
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
  public void close() {
    writer.close();
  }
}
