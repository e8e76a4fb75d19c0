package io.sluice.flink.source;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.core.spi.SluiceException;
import io.sluice.flink.report.FailurePolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** Carries the messages of a file from its source's thread to the task's. */
final class FileReader extends PulsingReader<OffsetsSource.Offsets> implements SourceListener {
  private static final Set<Integer> ONE_PARTITION = Set.of(0);
  private static final long INBOX_BYTES = 1 << 20;
  private static final long BYTES_PER_MESSAGE = 256;

  private record Arrival(Message message, @Nullable String rejection) {}

  private final StreamBinding stream;
  private final Deliveries deliveries = new Deliveries();
  private final Map<String, String> offsets = new HashMap<>();
  private @Nullable SourceInstance instance;

  // Guarded by this.
  private List<Arrival> inbox = new ArrayList<>();
  private long inboxBytes;
  private boolean ended;
  private @Nullable SluiceException failure;
  private CompletableFuture<Void> readable = new CompletableFuture<>();

  FileReader(StreamBinding stream) {
    this.stream = stream;
  }

  @Override
  public void addSplits(List<OffsetsSource.Offsets> restored) {
    restored.forEach(split -> offsets.putAll(split.offsets()));
  }

  @Override
  public void start() {
    instance = stream.resume(this, new Resumption("flink", offsets));
  }

  @Override
  protected InputStatus read(ReaderOutput<SourceRecord> output) throws Exception {
    List<Arrival> taken;
    boolean last;
    synchronized (this) {
      if (inbox.isEmpty() && failure != null) {
        throw FailurePolicy.of(failure);
      }
      taken = inbox;
      last = ended;
      inbox = new ArrayList<>();
      inboxBytes = 0;
      if (readable.isDone() && failure == null) {
        readable = new CompletableFuture<>();
      }
      notifyAll();
    }
    for (Arrival arrival : taken) {
      if (arrival.rejection == null) {
        deliveries.onMessage(arrival.message);
      } else {
        deliveries.onRejected(arrival.rejection, arrival.message);
      }
      arrival.message.position().ifPresent(next -> offsets.put(next.partition(), next.offset()));
    }
    deliveries.giveTo(output);
    return last ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  protected synchronized CompletableFuture<Void> readable() {
    return readable;
  }

  /** A file that is not followed is never waited for, however long it takes to read. */
  @Override
  protected synchronized SourceRecord.Pulse pulse() {
    boolean quiet = inbox.isEmpty() && !stream.isFinite();
    return new SourceRecord.Pulse(
        ONE_PARTITION, true, quiet ? ONE_PARTITION : Set.of(), quiet, 0, inbox.size(), null);
  }

  @Override
  public List<OffsetsSource.Offsets> snapshotState(long checkpoint) {
    return List.of(new OffsetsSource.Offsets(Map.copyOf(offsets)));
  }

  @Override
  public void close() {
    if (instance != null) {
      instance.close();
    }
  }

  @Override
  public void onMessage(Message message) throws InterruptedException {
    put(new Arrival(message, null));
  }

  @Override
  public void onRejected(String reason, Message message) throws InterruptedException {
    put(new Arrival(message, reason));
  }

  @Override
  public void onDisconnected(String reason) {}

  @Override
  public void onReconnected() {}

  @Override
  public synchronized void onEnd() {
    ended = true;
    readable.complete(null);
  }

  @Override
  public synchronized void onFailure(SluiceException cause) {
    failure = cause;
    readable.complete(null);
  }

  private synchronized void put(Arrival arrival) throws InterruptedException {
    while (inboxBytes >= INBOX_BYTES) {
      wait();
    }
    inbox.add(arrival);
    inboxBytes += BYTES_PER_MESSAGE + arrival.message.payload().length;
    readable.complete(null);
  }
}
