package io.sluice.engine.ingest;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Backoff;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The connection between one feed and its source. A memory stream's has nothing to connect. */
final class SourceConnection {

  private static final String NO_IDENTITY = "";

  /** One opening of the source. */
  private final class Link {
    final SourcePump pump;

    /** Given if the source was resumed. */
    final Optional<String> identity;

    final boolean resumed;
    final CompletableFuture<Optional<SourceInstance>> source = new CompletableFuture<>();
    final AtomicBoolean closed = new AtomicBoolean();

    Link(Optional<String> identity) {
      ingest.reserveSource(feed.stream());
      this.identity = identity;
      this.resumed = identity.isPresent();
      this.pump = new SourcePump(feed, ingest.workers(), resumed, failure -> failed(this, failure));
    }

    /** Its place among the open sources is free at once. */
    Runnable release() {
      if (!closed.getAndSet(true)) {
        ingest.releaseSource();
      }
      return () -> {
        pump.close();
        source.join().ifPresent(SourceInstance::close);
      };
    }
  }

  private final Feed feed;
  private final Ingest ingest;
  private final AtomicBoolean tried = new AtomicBoolean();
  private final CompletableFuture<Boolean> opened = new CompletableFuture<>();

  /** Held while the source is opened, which can take seconds. */
  private final Object opening = new Object();

  private volatile @Nullable Link link;

  /**
   * How to open the source again, once it is to be kept open. Each new one outdates the retries of
   * the last.
   */
  private volatile @Nullable Upkeep upkeep;

  private volatile boolean closed;

  private static final class Upkeep {
    final Optional<String> identity;
    final Backoff pauses = new Backoff();

    /** Whether the source has been read, or waited for, before. Guarded by the opening lock. */
    boolean interrupted;

    /** The identity of the closed instance that is to be taken over, if any. Guarded likewise. */
    Optional<String> left = Optional.empty();

    Upkeep(Optional<String> identity, boolean interrupted) {
      this.identity = identity;
      this.interrupted = interrupted;
    }
  }

  SourceConnection(Feed feed, Ingest ingest) {
    this.feed = feed;
    this.ingest = ingest;
  }

  Feed feed() {
    return feed;
  }

  boolean isOpen() {
    Link current = link;
    return current != null && !current.closed.get();
  }

  /** Whether the first attempt to open the source is over. */
  boolean hasOpened() {
    return tried.get() && opened.isDone();
  }

  int backlog() {
    Link current = link;
    return current == null ? 0 : current.pump.backlog();
  }

  /** As {@link SourcePump#stopComputing}. */
  void stopComputing() {
    Link current = link;
    if (current != null) {
      current.pump.stopComputing();
    }
  }

  /** Runs an action on the feed after the messages that have arrived so far. */
  void inOrder(Consumer<Feed> action) {
    Link current = link;
    if (current == null || current.closed.get()) {
      action.accept(feed);
    } else {
      current.pump.inOrder(() -> action.accept(feed));
    }
  }

  /** Opens the source, unless that has been tried; {@link #awaitOpen} tells how it went. */
  void open(BiFunction<StreamBinding, SourceListener, SourceInstance> how) {
    if (tried.get() || tried.getAndSet(true)) {
      return;
    }
    try {
      synchronized (opening) {
        connect(Optional.empty(), how);
      }
      opened.complete(true);
    } catch (SluiceException e) {
      opened.completeExceptionally(e);
    }
  }

  /** Returns once no later event can be missed, or the feed has warned that its source is away. */
  void awaitOpen() {
    try {
      opened.join();
    } catch (CompletionException e) {
      throw (SluiceException) requireNonNull(e.getCause());
    }
  }

  /** Keeps {@link #open} from opening a source that is about to be kept open. */
  void leaveOpeningToUpkeep() {
    tried.set(true);
  }

  /** From now on a source that fails is opened again, as it was opened before. */
  void keepAsItIs() {
    if (upkeep == null) {
      upkeep = new Upkeep(Optional.empty(), true);
    }
  }

  /**
   * Opens the source anew under the feed's definition, and again whenever that fails.
   *
   * @param identity given for a source that is to go on where it left off
   * @param interrupted as in {@link Resumption}
   * @return completes after the first attempt
   */
  CompletableFuture<?> keepOpen(Optional<String> identity, boolean interrupted) {
    Upkeep wanted = new Upkeep(identity, interrupted);
    wanted.left = Optional.of(NO_IDENTITY).filter(unused -> interrupted);
    upkeep = wanted;
    return CompletableFuture.runAsync(() -> reconnect(wanted), ingest.workers()::block);
  }

  /** Does not wait for the source. */
  void close() {
    closed = true;
    Link current = link;
    if (current != null) {
      ingest.workers().cleanUp(current.release());
    }
  }

  /** Waits until the source is closed, and leaves the feed as it is. */
  void disconnect() {
    upkeep = null;
    synchronized (opening) {
      Link current = link;
      if (current != null) {
        current.release().run();
      }
    }
  }

  /** As {@link #disconnect}; returns whether the source has handed its place over. */
  boolean disconnectForSuccessor() {
    upkeep = null;
    synchronized (opening) {
      boolean handed = handOver();
      disconnect();
      return handed;
    }
  }

  private void reconnect(Upkeep wanted) {
    synchronized (opening) {
      try {
        if (!closed && wanted.equals(upkeep)) {
          Link old = link;
          if (handOver()) {
            wanted.interrupted = true;
            wanted.left = Optional.of(NO_IDENTITY);
          } else if (old != null && !old.closed.get()) {
            wanted.left = old.identity;
          }
          connect(wanted.identity, (binding, pump) -> reopen(wanted, binding, pump));
          wanted.left = Optional.empty();
          inOrder(open -> open.setOutage(null));
        }
      } catch (SluiceException e) {
        retry(wanted, e);
      } finally {
        wanted.interrupted = true;
        opened.complete(true);
      }
    }
  }

  private SourceInstance reopen(Upkeep wanted, StreamBinding binding, SourceListener pump) {
    if (wanted.identity.isPresent()) {
      return binding.resume(pump, resumption(wanted.identity.get(), wanted.interrupted));
    }
    return wanted
        .left
        .flatMap(identity -> binding.takeOver(pump, resumption(identity, true)))
        .orElseGet(
            () -> {
              SourceInstance fresh = binding.open(pump);
              if ((wanted.interrupted || wanted.left.isPresent()) && binding.isLive()) {
                inOrder(open -> open.addGap(Gap.sinceLastEvent("its source could not be read")));
              }
              return fresh;
            });
  }

  private Resumption resumption(String identity, boolean interrupted) {
    return new Resumption(
        identity, feed.offsets(), Optional.of(feed.lastArrival()).filter(unused -> interrupted));
  }

  /**
   * Whether a source that was not resumed has closed, and its successor is to go on where it was.
   */
  private boolean handOver() {
    Link old = link;
    if (old == null || old.closed.get() || old.resumed) {
      return false;
    }
    Optional<Map<String, String>> offsets = old.source.join().flatMap(SourceInstance::handOver);
    if (offsets.isPresent()) {
      old.pump.drain();
      old.release().run();
      feed.store(offsets.get());
    }
    return offsets.isPresent();
  }

  private void retry(Upkeep wanted, SluiceException failure) {
    feed.setOutage(": " + failure.getMessage());
    long delay = wanted.pauses.nextMillis();
    var unused =
        ingest.workers().after(delay, () -> ingest.workers().block(() -> reconnect(wanted)));
  }

  private void connect(
      Optional<String> identity, BiFunction<StreamBinding, SourceListener, SourceInstance> how) {
    if (feed.stream().binding().isMemory()) {
      return;
    }
    Link old = link;
    // A source that cannot go on where it left off overlaps with its successor, so as to leave no
    // gap.
    if (old != null && (old.resumed || old.closed.get() || !feed.offsets().isEmpty())) {
      old.release().run();
    }
    try {
      start(new Link(identity), how);
    } finally {
      if (old != null) {
        Runnable closeOld = old.release();
        old.pump.inOrder(() -> ingest.workers().cleanUp(closeOld));
      }
    }
  }

  private void start(Link next, BiFunction<StreamBinding, SourceListener, SourceInstance> how) {
    Link old = link;
    link = next;
    feed.onRoom(
        () -> {
          next.pump.wake();
          if (old != null && !old.pump.isClosed()) {
            old.pump.wake();
          }
        });
    try {
      next.source.complete(Optional.of(how.apply(feed.stream().binding(), next.pump)));
      next.pump.inOrder(feed::sourceOpened);
    } catch (RuntimeException | LinkageError e) {
      next.source.complete(Optional.empty());
      next.release().run();
      throw e instanceof SluiceException known
          ? known
          : new SluiceException(
              ErrorCode.SOURCE_UNAVAILABLE,
              "The source of " + feed.stream().name() + " cannot be opened: " + e,
              e);
    }
    if (closed) {
      close();
    }
  }

  private void failed(Link broken, SluiceException failure) {
    Upkeep wanted = upkeep;
    if (wanted == null) {
      feed.fail(failure);
    } else if (broken.equals(link)) {
      ingest.workers().cleanUp(broken.release());
      retry(wanted, failure);
    }
  }
}
