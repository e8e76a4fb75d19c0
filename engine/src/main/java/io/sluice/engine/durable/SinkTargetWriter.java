package io.sluice.engine.durable;

import io.sluice.connectors.binding.SinkBinding;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.spi.Field;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A sink. After a crash it gets again what was in flight, unless it stores intents. */
final class SinkTargetWriter implements TargetWriter {
  private final SinkBinding sink;
  private final SinkWriter writer;

  /** That of the call which is going on. */
  private IntentLog intents = intent -> {};

  /** It {@code storesIntents} if there is a data directory. */
  SinkTargetWriter(SinkBinding sink, List<Field> columns, boolean storesIntents) {
    this.sink = sink;
    this.writer =
        sink.open(
            columns,
            storesIntents ? Optional.of(intent -> intents.store(intent)) : Optional.empty());
  }

  @Override
  public List<String> write(List<Change> changes, long entry, IntentLog log)
      throws InterruptedException {
    intents = log;
    return writer.write(changes);
  }

  @Override
  public List<String> finish(byte[] intent, IntentLog log) throws InterruptedException {
    intents = log;
    return writer.finish(intent);
  }

  @Override
  public String identity() {
    return sink.identity();
  }

  @Override
  public boolean isKeyed() {
    return sink.isKeyed();
  }

  /** A key's removal and its new row must come together, or the key would be deleted. */
  @Override
  public boolean takesParts() {
    return !isKeyed();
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
  public boolean takesErrors() {
    return sink.sendsErrors();
  }

  @Override
  public void writeError(String reason, IntentLog log) throws InterruptedException {
    intents = log;
    writer.writeError(reason);
  }

  @Override
  public void close() {
    writer.close();
  }
}
