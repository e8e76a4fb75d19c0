package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Table;
import io.sluice.connectors.spi.TableReader;
import io.sluice.core.operator.Receiver;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table whose failures and refusals are fit for readers. */
record RedactedTable(Table table, Redactor redactor) implements Table {
  @Override
  public TableReader open(List<Integer> keyColumns) {
    TableReader reader = redactor.running(() -> table.open(keyColumns));
    return new TableReader() {
      @Override
      public void read(List<List<Object>> keys, Receiver receiver) throws InterruptedException {
        redactor.running(
            () -> {
              reader.read(keys, redacting(receiver));
              return keys;
            });
      }

      @Override
      public void close() {
        reader.close();
      }
    };
  }

  private TableReader.Receiver redacting(TableReader.Receiver receiver) {
    return new TableReader.Receiver() {
      @Override
      public void begin(List<List<Object>> keys) {
        receiver.begin(keys);
      }

      @Override
      public void row(List<@Nullable Object> values) {
        receiver.row(values);
      }

      @Override
      public void refused(List<Object> key, String reason) {
        receiver.refused(key, redactor.redact(reason));
      }
    };
  }
}
