package io.sluice.engine.ingest;

import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.format.decode.DecoderState;
import io.sluice.connectors.format.decode.Rejection;
import io.sluice.connectors.intake.Events;
import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.time.RowNotice;
import io.sluice.core.work.Computation;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.log.SentRows;
import io.sluice.engine.scheduler.Workers;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What clients and standing queries send into one stream, in one order for all its instances. */
public final class StreamWrites {
  /** A writer of so many rows at once is after throughput, and not a quick return. */
  private static final int BULK_ROWS = 1024;

  private final LiveStream live;
  private final Workers workers;
  private final Computation computation = new Computation();

  StreamWrites(LiveStream live, Workers workers) {
    this.live = live;
    this.workers = workers;
  }

  /** Feeds a memory stream rows of its declared columns, or refuses them all. */
  public void insert(SentRows rows) {
    long bytes = rows.rows().estimateBytes();
    Runnable writing =
        () ->
            write(
                Map.of(),
                keeper -> refuseAny(keeper.check(rows)),
                feed -> feed.publish(rows, bytes));
    if (rows.rows().size() >= BULK_ROWS) {
      workers.relay(writing);
    } else {
      writing.run();
    }
  }

  /**
   * Feeds a schemaless memory stream JSON documents, or refuses them all. Raw payloads are taken as
   * from a source.
   */
  public void insert(BaseStream stream, List<Message> documents) {
    if (!documents.isEmpty() && stream.binding().hasReceived(documents.get(0))) {
      deliver(documents, Map.of());
      return;
    }
    write(Map.of(), checking(stream, documents), feed -> feed.publish(new ArrayList<>(documents)));
  }

  /** Throws if the stream would now refuse any of these rows of its stored columns. */
  public void check(BaseStream stream, SentRows rows) {
    Consumer<Feed> check =
        stream.schema().isSchemaless()
            ? checking(stream, documents(rows))
            : keeper -> refuseAny(keeper.check(rows));
    Feed keeper = live.beginHistory().connection().feed();
    computation.runWithin(() -> check.accept(keeper));
  }

  /** Feeds it rows that have passed {@link #check}, with no wait for its readers. */
  public void publish(BaseStream stream, SentRows rows, Map<String, String> offsets) {
    long bytes = rows.rows().estimateBytes();
    write(
        live.beginHistory(),
        offsets,
        keeper -> {},
        stream.schema().isSchemaless()
            ? feed -> feed.publish(documents(rows))
            : feed -> feed.publish(rows, bytes));
  }

  /** Runs an action while no other client or query writes to the stream. */
  public synchronized void exclusively(Runnable action) {
    action.run();
  }

  public void awaitRoom() {
    live.instances().forEach(instance -> instance.feed().log().awaitRoom());
  }

  private static List<Message> documents(SentRows sent) {
    return IntStream.range(0, sent.rows().size())
        .mapToObj(
            row ->
                new Message(
                    String.valueOf(sent.rows().column(0).box(row, DataType.STRING))
                        .getBytes(StandardCharsets.UTF_8),
                    sent.metadataOf(row)))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** Throws if a document cannot be decoded, and gives the check of their times. */
  private static Consumer<Feed> checking(BaseStream stream, List<Message> documents) {
    Layout layout = new Layout(stream, List.of(), false);
    DecodedBatch decoded = layout.newDecoder(new DecoderState()).decode(documents);
    if (!decoded.rejections().isEmpty()) {
      Rejection rejection = decoded.rejections().get(0);
      throw LiveStream.refusal(documents.indexOf(rejection.message()), rejection.reason());
    }
    return keeper -> refuseAny(keeper.check(Events.of(decoded), layout));
  }

  /** As a source would: a bad row harms only itself, and the offsets are stored with the rest. */
  public void deliver(SentRows rows, Map<String, String> offsets) {
    long bytes = rows.rows().estimateBytes();
    write(offsets, keeper -> {}, feed -> feed.publish(rows, bytes));
  }

  /** As {@link #deliver(SentRows, Map)}, for a schemaless stream. */
  public void deliver(List<Message> documents, Map<String, String> offsets) {
    write(offsets, keeper -> {}, feed -> feed.publish(new ArrayList<>(documents)));
  }

  public void advance(BaseStream stream, long cti) {
    if (stream.binding().isMemory()) {
      live.beginHistory();
    }
    synchronized (this) {
      keeperFirst().forEach(instance -> instance.inOrder(feed -> feed.advance(cti)));
    }
  }

  public synchronized void end() {
    keeperFirst()
        .filter(instance -> !live.readsFileToItsEnd(instance))
        .forEach(instance -> instance.inOrder(Feed::end));
  }

  /**
   * Writes rows of a system stream. It waits for no reader, as its callers may be those readers.
   */
  void log(Rows rows) {
    keeperFirst()
        .forEach(
            instance -> instance.feed().publish(new SentRows(rows, null), rows.estimateBytes()));
  }

  private void write(Map<String, String> offsets, Consumer<Feed> check, Consumer<Feed> publish) {
    History history = live.beginHistory();
    awaitRoom();
    write(history, offsets, check, publish);
  }

  private void write(
      History history, Map<String, String> offsets, Consumer<Feed> check, Consumer<Feed> publish) {
    synchronized (this) {
      Feed keeper = history.connection().feed();
      computation.runWithin(() -> check.accept(keeper));
      history.noteWrite();
      if (!offsets.isEmpty()) {
        keeper.note(offsets);
      }
      // From here on a cancelled statement goes on, or only some instances would have its rows.
      computation.run(
          () -> {
            publish.accept(keeper);
            for (SourceConnection instance : live.instances()) {
              if (!instance.equals(history.connection())) {
                publish.accept(instance.feed());
              }
            }
          });
    }
  }

  /** Fails the writes that are computing a time, as the stream is going away. */
  void stopComputing() {
    computation.stop();
  }

  /** If the history cannot be written, no query is to see anything either. */
  private Stream<SourceConnection> keeperFirst() {
    return Stream.concat(
            live.history().map(History::connection).stream(), live.instances().stream())
        .distinct();
  }

  private static void refuseAny(List<RowNotice> rejected) {
    if (!rejected.isEmpty()) {
      throw LiveStream.refusal(rejected.get(0).row(), rejected.get(0).reason());
    }
  }
}
