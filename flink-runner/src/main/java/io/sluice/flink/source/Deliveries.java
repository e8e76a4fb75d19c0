package io.sluice.flink.source;

import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.ReaderOutput;

/** Gathers messages into deliveries, which keep their order. */
public final class Deliveries implements SourceListener {
  private static final long FULL_BYTES = 1 << 20;

  private final List<SourceRecord> complete = new ArrayList<>();
  private List<Message> messages = new ArrayList<>();
  private int partition;
  private int count;
  private long bytes;

  /** Says which partition the next messages are from. */
  public void from(int nextPartition) {
    if (nextPartition != partition) {
      seal();
      partition = nextPartition;
    }
  }

  public boolean isFull() {
    return count >= Batch.PREFERRED_SIZE || bytes >= FULL_BYTES;
  }

  public void giveTo(ReaderOutput<SourceRecord> output) {
    seal();
    complete.forEach(output::collect);
    complete.clear();
    count = 0;
    bytes = 0;
  }

  @Override
  public void onMessage(Message message) {
    messages.add(message);
    count++;
    bytes += message.payload().length;
  }

  @Override
  public void onRejected(String reason, Message message) {
    complete.add(new SourceRecord.Rejected(reason, message));
    count++;
  }

  @Override
  public void onGap(Gap gap) {
    complete.add(new SourceRecord.Missed(gap));
  }

  @Override
  public void onDisconnected(String reason) {}

  @Override
  public void onReconnected() {}

  @Override
  public void onEnd() {}

  @Override
  public void onFailure(SluiceException failure) {
    throw failure;
  }

  private void seal() {
    if (!messages.isEmpty()) {
      complete.add(new SourceRecord.Messages(partition, messages));
      messages = new ArrayList<>();
    }
  }
}
