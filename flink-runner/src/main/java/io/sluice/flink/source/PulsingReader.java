package io.sluice.flink.source;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.InputStatus;

/** A reader that says how it stands at a steady pace, whether or not there are messages. */
public abstract class PulsingReader<S extends SourceSplit>
    implements SourceReader<SourceRecord, S> {
  private static final long PULSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private long nextPulse = System.nanoTime();

  /** Gives what is at hand, and keeps nothing back that its splits count as read. */
  protected abstract InputStatus read(ReaderOutput<SourceRecord> output) throws Exception;

  protected abstract CompletableFuture<Void> readable();

  protected abstract SourceRecord.Pulse pulse();

  @Override
  public final InputStatus pollNext(ReaderOutput<SourceRecord> output) throws Exception {
    if (System.nanoTime() - nextPulse >= 0) {
      output.collect(pulse());
      nextPulse = System.nanoTime() + PULSE_NANOS;
    }
    return read(output);
  }

  @Override
  public final CompletableFuture<Void> isAvailable() {
    CompletableFuture<Boolean> due =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, nextPulse - System.nanoTime(), TimeUnit.NANOSECONDS);
    return CompletableFuture.anyOf(readable(), due).thenRun(() -> {});
  }

  @Override
  public void notifyNoMoreSplits() {}
}
