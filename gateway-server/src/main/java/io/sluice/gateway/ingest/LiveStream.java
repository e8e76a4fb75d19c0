package io.sluice.gateway.ingest;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.decode.DecodedBatch;
import io.sluice.connectors.decode.Rejection;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.RowNotice;
import io.sluice.gateway.catalog.BaseStream;
import io.sluice.planner.plan.Pipeline;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The feeds of one stream that are running now. A stream that nobody reads has none. */
public final class LiveStream {
  private final Ingest ingest;
  private final List<Instance> instances = new CopyOnWriteArrayList<>();

  /** Held while a memory stream's feeds take a statement, so that all see one order. */
  private final Object writeOrder = new Object();

  /** Judges each INSERT before any feed sees it. Guarded by {@link #writeOrder}. */
  private @Nullable Entrance insertCheck;

  /** A feed and, unless it is fed by INSERT, its source. */
  private record Instance(
      Feed feed, @Nullable SourcePump pump, CompletableFuture<Optional<SourceInstance>> source) {
    void inOrder(Consumer<Feed> action) {
      if (pump == null) {
        action.accept(feed);
      } else {
        pump.inOrder(() -> action.accept(feed));
      }
    }
  }

  LiveStream(Ingest ingest) {
    this.ingest = ingest;
  }

  /**
   * Attaches a query's scans of the stream, and returns once no later event can be missed. The
   * subscriptions are handed over before that, so that the query can be closed meanwhile.
   */
  public void subscribe(
      BaseStream stream,
      Reader reader,
      List<Pipeline.Input> inputs,
      Consumer<Subscription> attached) {
    Instance instance = null;
    Optional<List<Subscription>> subscriptions = Optional.empty();
    boolean first = false;
    synchronized (this) {
      for (Instance running : stream.shared() ? instances : List.<Instance>of()) {
        if (subscriptions.isEmpty() && running.feed.stream().equals(stream)) {
          instance = running;
          subscriptions = running.feed.add(reader, inputs);
        }
      }
      if (instance == null || subscriptions.isEmpty()) {
        instance = newInstance(stream, reader);
        // Attached before it is listed, or an ADVANCE could end it while it is empty.
        subscriptions = instance.feed.add(reader, inputs);
        instances.add(instance);
        first = true;
      }
    }
    subscriptions.orElseThrow().forEach(attached);
    if (first) {
      open(instance);
    }
    try {
      instance.source.join();
    } catch (CompletionException e) {
      throw (SluiceException) requireNonNull(e.getCause());
    }
  }

  /** Feeds a memory stream rows of its declared columns, or refuses them all. */
  public void insert(BaseStream stream, Rows rows) {
    Events events = Events.of(rows, stream.schema().columns());
    long bytes = rows.estimateBytes();
    awaitRoom();
    synchronized (writeOrder) {
      refuseRejected(stream, events, new Layout(stream, List.of()));
      forFeedsOf(stream, feed -> feed.publish(events, bytes));
    }
  }

  /** Feeds a schemaless memory stream JSON documents, or refuses them all. */
  public void insert(BaseStream stream, List<Message> documents) {
    Layout layout = new Layout(stream, List.of());
    DecodedBatch decoded = layout.newDecoder().decode(documents);
    if (!decoded.rejections().isEmpty()) {
      Rejection rejection = decoded.rejections().get(0);
      throw refusal(documents.indexOf(rejection.message()), rejection.reason());
    }
    awaitRoom();
    synchronized (writeOrder) {
      refuseRejected(stream, Events.of(decoded), layout);
      forFeedsOf(stream, feed -> feed.publish(documents));
    }
  }

  public void advance(long cti) {
    synchronized (writeOrder) {
      instances.forEach(instance -> instance.inOrder(feed -> feed.advance(cti)));
    }
  }

  public void end() {
    synchronized (writeOrder) {
      insertCheck = null;
      instances.forEach(instance -> instance.inOrder(Feed::end));
    }
  }

  /**
   * Writes a row of a system stream. It waits for no reader, as its callers may be those readers.
   */
  void write(BaseStream stream, Supplier<Rows> row) {
    if (!instances.isEmpty()) {
      Rows rows = row.get();
      forFeedsOf(
          stream,
          feed -> feed.publish(Events.of(rows, stream.schema().columns()), rows.estimateBytes()));
    }
  }

  /** The error for an INSERT that fails whole because of one row, counted from 0. */
  public static SluiceException refusal(int row, String reason) {
    return new SluiceException(
        ErrorCode.INVALID_VALUE,
        "Nothing was inserted, because of row " + (row + 1) + ": " + reason);
  }

  private void refuseRejected(BaseStream stream, Events events, Layout layout) {
    if (insertCheck == null) {
      insertCheck = ingest.newEntrance(stream);
    }
    List<RowNotice> rejected = insertCheck.check(events, layout);
    if (!rejected.isEmpty()) {
      throw refusal(rejected.get(0).row(), rejected.get(0).reason());
    }
    if (stream.hasEdges()) {
      // Only edges make the verdict on an event depend on earlier ones.
      insertCheck.admit(events, layout);
    }
  }

  private void awaitRoom() {
    instances.forEach(instance -> instance.feed.awaitRoom());
  }

  private void forFeedsOf(BaseStream stream, Consumer<Feed> action) {
    for (Instance instance : instances) {
      // A feed of a definition that has just been replaced has other columns.
      if (instance.feed.stream().binding().equals(stream.binding())) {
        action.accept(instance.feed);
      }
    }
  }

  private Instance newInstance(BaseStream stream, Reader reader) {
    String owner = stream.shared() ? null : reader.id();
    Feed feed =
        new Feed(
            stream,
            ingest.newEntrance(stream),
            ingest.workers(),
            problem -> ingest.write(problem, owner),
            this::release);
    if (stream.binding().isMemory()) {
      return new Instance(feed, null, CompletableFuture.completedFuture(Optional.empty()));
    }
    ingest.reserveSource(stream);
    return new Instance(feed, new SourcePump(feed, ingest.workers()), new CompletableFuture<>());
  }

  private static void open(Instance instance) {
    if (instance.pump == null) {
      return;
    }
    try {
      instance.source.complete(Optional.of(instance.feed.stream().binding().open(instance.pump)));
    } catch (RuntimeException | LinkageError e) {
      instance.source.completeExceptionally(
          e instanceof SluiceException
              ? e
              : new SluiceException(
                  ErrorCode.SOURCE_UNAVAILABLE,
                  "The source of " + instance.feed.stream().name() + " cannot be opened: " + e,
                  e));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A source that never opened needs no closing.
  private void release(Feed feed) {
    Instance instance =
        instances.stream().filter(each -> each.feed.equals(feed)).findFirst().orElseThrow();
    instances.remove(instance);
    if (instance.pump != null) {
      ingest.releaseSource();
      instance.source.thenAccept(
          source -> source.ifPresent(open -> ingest.workers().cleanUp(open::close)));
    }
  }
}
