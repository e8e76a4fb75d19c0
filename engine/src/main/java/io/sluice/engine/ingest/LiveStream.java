package io.sluice.engine.ingest;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.spi.Source;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.api.StreamStatus;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Gaps;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Retention;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.log.LogReader;
import io.sluice.engine.log.ScanReader;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The instances of one stream that are running now. A stream that nobody reads or keeps has none.
 */
public final class LiveStream {
  private final Ingest ingest;
  private final List<SourceConnection> instances = new CopyOnWriteArrayList<>();
  private final StreamCounts counts = new StreamCounts();
  private final StreamWrites writes;

  /** For a file, the journal of each view and standing query that reads it, by that one's id. */
  private final Map<Long, History> fileJournals = new ConcurrentHashMap<>();

  private volatile BaseStream definition;
  private volatile @Nullable History history;

  /** Why the journal that it should have cannot be opened. */
  private volatile @Nullable String fault;

  LiveStream(Ingest ingest, BaseStream definition) {
    this.ingest = ingest;
    this.definition = definition;
    this.writes = new StreamWrites(this, ingest.workers());
  }

  /**
   * Lets a query's scans follow the stream, and returns once no later event can be missed. The
   * cursors are handed over before that, so that the query can be closed meanwhile.
   */
  public void follow(
      BaseStream stream,
      LogReader reader,
      String queryId,
      List<ScanReader> scans,
      Consumer<List<LogCursor>> attached) {
    SourceConnection instance;
    Optional<List<LogCursor>> cursors;
    shared(stream).ifPresent(joined -> joined.feed().awaitTimes());
    synchronized (this) {
      instance = shared(stream).orElse(null);
      cursors = instance == null ? Optional.empty() : instance.feed().follow(reader, scans, null);
      if (instance == null || cursors.isEmpty()) {
        instance = newInstance(stream, isShared(stream) ? null : queryId);
        // Attached before it is listed, or an ADVANCE could end it while it is empty.
        cursors = instance.feed().follow(reader, scans, null);
        instances.add(instance);
      }
    }
    attached.accept(cursors.orElseThrow());
    instance.open(StreamBinding::open);
    instance.awaitOpen();
  }

  /** The history, if any is being kept. */
  public Optional<History> history() {
    return Optional.ofNullable(history);
  }

  /** The history, which begins now if none was kept. Not for a file, which is its own. */
  public History beginHistory() {
    History kept = history;

    if (kept == null) {
      synchronized (this) {
        kept = history == null ? keep(false) : history;
      }
    }
    kept.connection().open(StreamBinding::open);
    try {
      kept.connection().awaitOpen();
    } catch (SluiceException e) {
      endHistory(kept, e, true);
      throw e;
    }
    kept.connection().keepAsItIs();
    return kept;
  }

  /**
   * The journal that a view or a standing query reads. A file's waits for {@link
   * History#startReading}.
   */
  public synchronized History journal(long reader) {
    if (!definition.binding().isHistorical()) {
      return history()
          .orElseThrow(() -> new SluiceException(ErrorCode.STORAGE_FAILED, String.valueOf(fault)));
    }
    return fileJournals.computeIfAbsent(
        reader,
        unused -> {
          Journal journal =
              ingest
                  .journals()
                  .open(definition.id() + "/" + reader, definition.name(), Retention.NONE, true);
          SourceConnection instance = newInstance(definition, null);
          instance.feed().record(journal);
          instance.feed().setStored(true);
          instances.add(instance);
          return new History(instance, journal, ingest);
        });
  }

  public StreamWrites writes() {
    return writes;
  }

  public StreamStatus status() {
    BaseStream stream = definition;
    List<Feed> feeds = instances.stream().map(SourceConnection::feed).toList();
    Optional<FeedHealth> worst =
        feeds.stream().map(feed -> feed.health()).max(Comparator.comparing(FeedHealth::state));
    long cti = feeds.stream().mapToLong(Feed::cti).max().orElse(TimeGate.NO_CTI);
    Gaps gaps =
        history()
            .filter(History::isJournalled)
            .map(kept -> kept.journal().head().gaps())
            .orElseGet(counts::gaps);
    Long retained = null;
    String problem = fault;
    try {
      retained = history().map(kept -> kept.journal().size()).orElse(null);
    } catch (SluiceException damaged) {
      problem = damaged.getMessage();
    }
    return new StreamStatus(
        stream.name(),
        stream.binding().type(),
        fault != null
            ? StreamStatus.State.FAILED
            : worst
                .map(FeedHealth::state)
                .filter(
                    state ->
                        state != StreamStatus.State.CONNECTED
                            || stream.binding().isMemory()
                            || instances.stream().anyMatch(SourceConnection::isOpen))
                .orElse(StreamStatus.State.IDLE),
        (int) instances.stream().filter(SourceConnection::isOpen).count(),
        feeds.stream().mapToInt(feed -> (int) feed.log().readers().count()).sum(),
        counts.read(),
        cti == TimeGate.NO_CTI ? null : cti,
        retained,
        history().filter(History::isJournalled).isPresent() || !fileJournals.isEmpty(),
        instances.stream().mapToLong(SourceConnection::backlog).sum(),
        problem != null ? problem : worst.map(health -> health.problem(stream.name())).orElse(null),
        gaps.count(),
        gaps.last()
            .map(gap -> new StreamStatus.LastGap(gap.from(), gap.to(), gap.cause()))
            .orElse(null));
  }

  /** The error for an INSERT that fails whole because of one row, counted from 0. */
  public static SluiceException refusal(int row, String reason) {
    return new SluiceException(
        ErrorCode.INVALID_VALUE,
        "Nothing was inserted, because of row " + (row + 1) + ": " + reason);
  }

  List<SourceConnection> instances() {
    return instances;
  }

  boolean readsFileToItsEnd(SourceConnection instance) {
    return definition.binding().isFinite()
        && fileJournals.values().stream()
            .anyMatch(journal -> journal.connection().equals(instance));
  }

  /**
   * Takes the stream's latest definition, and journals it or not.
   *
   * @return opens the source, if it must be opened anew
   */
  synchronized Optional<Supplier<CompletableFuture<?>>> update(BaseStream stream, boolean journal) {
    History kept = history;
    if (kept != null && !stream.continues(definition)) {
      endHistory(
          kept,
          new SluiceException(
              ErrorCode.STREAM_DROPPED,
              "The history of "
                  + stream.name()
                  + " has ended, since its source or its time was altered"),
          true);
    }
    boolean changed = !stream.equals(definition);
    definition = stream;
    if (changed) {
      fileJournals.values().forEach(file -> file.connection().feed().redefine(stream));
    }
    try {
      kept = history == null && journal ? keep(true) : history;
      fault = null;
      if (kept == null || (!changed && journal == kept.isJournalled())) {
        return Optional.empty();
      }
      if (!journal && !kept.isWanted() && kept.connection().feed().log().cursors().isEmpty()) {
        endHistory(
            kept,
            new SluiceException(
                ErrorCode.STREAM_DROPPED, "The history of " + stream.name() + " has ended"),
            true);
        return Optional.empty();
      }
      return kept.update(stream, journal);
    } catch (SluiceException e) {
      fault = e.getMessage();
      FeedHealth.log("The stream " + stream.name() + " cannot be journalled: " + fault);
      return Optional.empty();
    }
  }

  /** Closes the journals of a file whose readers are gone. */
  void keepFileJournalsOf(Set<Long> readers) {
    fileJournals
        .entrySet()
        .removeIf(
            journal -> {
              if (readers.contains(journal.getKey())) {
                return false;
              }
              journal
                  .getValue()
                  .close(
                      new SluiceException(ErrorCode.STREAM_DROPPED, "The query was dropped"), true);
              return true;
            });
  }

  /** Ends all history; {@code forGood} unless the engine is only stopping. */
  void close(SluiceException reason, boolean forGood) {
    if (!definition.schema().timeFormulas().isEmpty()) {
      // A feed's lock is held while a time is computed, which may take for ever.
      writes.stopComputing();
      instances.forEach(SourceConnection::stopComputing);
    }
    history().ifPresent(kept -> endHistory(kept, reason, forGood));
    fileJournals.values().forEach(journal -> journal.close(reason, forGood));
  }

  private synchronized void endHistory(History kept, SluiceException reason, boolean forGood) {
    if (kept.equals(history)) {
      history = null;
      kept.close(reason, forGood);
    }
  }

  private History keep(boolean journalled) {
    if (fault != null && !journalled) {
      throw new SluiceException(ErrorCode.STORAGE_FAILED, fault);
    }
    Journal journal =
        ingest
            .journals()
            .open(
                String.valueOf(definition.id()),
                definition.name(),
                definition.retention(),
                journalled);
    SourceConnection instance =
        definition.binding().isMemory() || journal.isStored()
            ? null
            : shared(definition).orElse(null);
    if (instance == null || !instance.feed().record(journal)) {
      instance = newInstance(definition, null);
      instance.feed().record(journal);
      instances.add(instance);
    }
    History kept = new History(instance, journal, ingest);
    if (journalled) {
      instance.leaveOpeningToUpkeep();
    }
    history = kept;
    return kept;
  }

  /** The instance that a new query on the stream joins, if it does not get its own. */
  private Optional<SourceConnection> shared(BaseStream stream) {
    History kept = history;
    if (kept != null && kept.isJournalled()) {
      return Optional.of(kept.connection());
    }
    // The history that an INSERT begins must not give later queries its CTI.
    return instances.stream()
        .filter(instance -> isShared(stream) && instance.feed().stream().equals(stream))
        .filter(
            instance ->
                !(kept != null
                    && instance.equals(kept.connection())
                    && stream.binding().isMemory()))
        .filter(
            instance ->
                fileJournals.values().stream()
                    .noneMatch(journal -> journal.connection().equals(instance)))
        .findFirst();
  }

  private static boolean isShared(BaseStream stream) {
    return stream.shared() || stream.binding().source().filter(Source::dividesMessages).isPresent();
  }

  private SourceConnection newInstance(BaseStream stream, @Nullable String queryId) {
    return new Owner(stream, queryId).instance;
  }

  private final class Owner implements Feed.Owner {
    private final StreamCounts uncounted = new StreamCounts();
    private final @Nullable String queryId;
    private final SourceConnection instance;

    Owner(BaseStream stream, @Nullable String queryId) {
      this.queryId = queryId;
      this.instance = new SourceConnection(new Feed(stream, ingest, this), ingest);
    }

    @Override
    public StreamCounts counts() {
      History kept = history;
      Iterator<SourceConnection> oldest = instances.iterator();
      SourceConnection leader =
          kept != null ? kept.connection() : oldest.hasNext() ? oldest.next() : instance;
      return leader.equals(instance) ? counts : uncounted;
    }

    /** A history that no query follows leaves the telling to the queries' own instances. */
    @Override
    public void log(Problem problem) {
      History kept = history;
      boolean bystander =
          kept != null
              && kept.connection().equals(instance)
              && !kept.isJournalled()
              && instance.feed().log().cursors().isEmpty()
              && instances.size() > 1;
      if (!bystander) {
        ingest.write(problem, queryId);
      }
    }

    @Override
    public void closed() {
      instances.remove(instance);
      instance.close();
    }
  }
}
