package io.sluice.engine.durable;

import io.sluice.connectors.binding.SinkBinding;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.spi.Field;
import java.util.List;

/** A sink, which may get a row again after a crash. */
final class SinkTargetWriter implements TargetWriter {
  private final SinkBinding sink;
  private final SinkWriter writer;

  SinkTargetWriter(SinkBinding sink, List<Field> columns) {
    this.sink = sink;
    this.writer = sink.open(columns);
  }

  @Override
  public List<String> write(List<Change> changes, long entry) throws InterruptedException {
    return writer.write(changes);
  }

  @Override
  public boolean takesErrors() {
    return sink.sendsErrors();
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
