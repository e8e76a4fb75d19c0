package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.SinkWriter;
import java.util.List;

/** A sink whose failures and refusals are fit for readers. */
record RedactedSink(Sink sink, Redactor redactor) implements Sink {
  @Override
  public void check(SinkRows rows) {
    redactor.checking(() -> sink.check(rows));
  }

  @Override
  public SinkWriter open(SinkRows rows) {
    SinkWriter writer = redactor.running(() -> sink.open(rows));
    return new SinkWriter() {
      @Override
      public List<String> write(List<Change> changes) throws InterruptedException {
        return redactor.running(() -> writer.write(changes)).stream()
            .map(redactor::redact)
            .toList();
      }

      @Override
      public void writeError(String reason) throws InterruptedException {
        redactor.running(
            () -> {
              writer.writeError(reason);
              return reason;
            });
      }

      @Override
      public void close() {
        writer.close();
      }
    };
  }
}
