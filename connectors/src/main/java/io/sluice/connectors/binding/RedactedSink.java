package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.SinkWriter;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A sink whose failures and refusals are fit for readers. */
record RedactedSink(Sink sink, Redactor redactor) implements Sink {
  @Override
  public void check(SinkRows rows) {
    redactor.checking(() -> sink.check(rows));
  }

  @Override
  public Consumer<List<@Nullable Object>> rowCheck(SinkRows rows) {
    Consumer<List<@Nullable Object>> check = redactor.running(() -> sink.rowCheck(rows));
    return row ->
        redactor.running(
            () -> {
              check.accept(row);
              return row;
            });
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
      public OptionalInt rowsPerWrite() {
        return writer.rowsPerWrite();
      }

      @Override
      public Duration linger() {
        return writer.linger();
      }

      @Override
      public List<String> finish(byte[] intent) throws InterruptedException {
        return redactor.running(() -> writer.finish(intent)).stream()
            .map(redactor::redact)
            .toList();
      }

      @Override
      public void close() {
        writer.close();
      }
    };
  }

  @Override
  public boolean repair(byte[] intent, IntentLog intents) throws InterruptedException {
    return redactor.running(() -> sink.repair(intent, intents));
  }
}
