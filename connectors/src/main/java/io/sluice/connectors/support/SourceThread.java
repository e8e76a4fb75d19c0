package io.sluice.connectors.support;

import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Position;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.Map;
import java.util.Set;

/** The daemon thread from which a source instance calls its listener. */
public final class SourceThread implements SourceInstance {
  /** The work of a source. It releases what it holds before it returns or throws. */
  @FunctionalInterface
  public interface Work {
    void run(SourceListener listener) throws InterruptedException;
  }

  private final Thread thread;
  private volatile boolean closed;

  private SourceThread(String name, SourceListener listener, Work work) {
    thread = Daemons.newThread(name, () -> run(listener, work));
  }

  /** Starts the work. What it throws goes to the listener as a failure. */
  public static SourceInstance start(String name, SourceListener listener, Work work) {
    SourceThread source = new SourceThread(name, listener, work);
    source.thread.start();
    return source;
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    if (Thread.currentThread().equals(thread)) {
      return;
    }
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join(100);
      } catch (InterruptedException e) {
        interrupted = true;
      }
      // A library or the listener may have swallowed the last one.
      thread.interrupt();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void run(SourceListener listener, Work work) {
    SourceListener guarded = new UntilClosed(listener);
    try {
      try {
        work.run(guarded);
      } catch (SluiceException e) {
        guarded.onFailure(e);
      } catch (RuntimeException | Error e) {
        guarded.onFailure(
            new SluiceException(ErrorCode.INTERNAL_ERROR, "The source failed: " + e, e));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Ends the work at its next call once the source is closed. */
  private final class UntilClosed implements SourceListener {
    private final SourceListener listener;

    UntilClosed(SourceListener listener) {
      this.listener = listener;
    }

    @Override
    public void onMessage(Message message) throws InterruptedException {
      open().onMessage(message);
    }

    @Override
    public boolean offer(Message message) {
      return !closed && listener.offer(message);
    }

    @Override
    public void onRejected(String reason, Message message) throws InterruptedException {
      open().onRejected(reason, message);
    }

    @Override
    public void onPartitions(Map<String, String> offsets) throws InterruptedException {
      open().onPartitions(offsets);
    }

    @Override
    public void onBacklog(Set<String> partitions) throws InterruptedException {
      open().onBacklog(partitions);
    }

    @Override
    public void onDisconnected(String reason) throws InterruptedException {
      open().onDisconnected(reason);
    }

    @Override
    public void onReconnected() throws InterruptedException {
      open().onReconnected();
    }

    @Override
    public void onGap(Gap gap) throws InterruptedException {
      open().onGap(gap);
    }

    @Override
    public void onPosition(Position position) throws InterruptedException {
      open().onPosition(position);
    }

    @Override
    public void onEnd() throws InterruptedException {
      open().onEnd();
    }

    @Override
    public void onFailure(SluiceException failure) throws InterruptedException {
      open().onFailure(failure);
    }

    private SourceListener open() throws InterruptedException {
      if (closed) {
        throw new InterruptedException();
      }
      return listener;
    }
  }
}
