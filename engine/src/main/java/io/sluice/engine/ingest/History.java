package io.sluice.engine.ingest;

import io.sluice.connectors.spi.Resumption;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.log.LogReader;
import io.sluice.engine.log.ScanReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** What is kept of a stream: its journal, and the instance that writes it. */
public final class History {
  private final SourceConnection connection;
  private final Journal journal;
  private final Ingest ingest;
  private final Optional<Instant> begunLateAt;
  private final AtomicBoolean begun = new AtomicBoolean();
  private volatile boolean journalled;
  private volatile boolean asked;

  /** The name by which the source remembers where it is, while it does. */
  private Optional<String> identity = Optional.empty();

  History(SourceConnection connection, Journal journal, Ingest ingest) {
    this.connection = connection;
    this.journal = journal;
    this.ingest = ingest;
    BaseStream stream = connection.feed().stream();
    boolean missedEvents =
        !stream.keepsHistory() && !stream.binding().isMemory() && journal.head().end().after() == 0;
    this.begunLateAt =
        Optional.of(Instant.ofEpochMilli(journal.clock().millis())).filter(unused -> missedEvents);
  }

  public Journal journal() {
    return journal;
  }

  public BaseStream stream() {
    return connection.feed().stream();
  }

  /** Whether it is all that queries read, and on disk if there is a store. */
  public boolean isJournalled() {
    return journalled;
  }

  /** What it holds, as in "the last 10 events". */
  public String coverage() {
    return journal.lacks(Long.MAX_VALUE, false)
        ? "the newest events that fit in " + ingest.journals().describeLimit()
        : journal.retention().toString();
  }

  /** When it began, if the stream's source had events before that which nothing kept. */
  public Optional<Instant> begunLateAt() {
    return begunLateAt;
  }

  /** That of its last entry. */
  public long cti() {
    return connection.feed().currentCti();
  }

  /** Why events may be missing from it right now. */
  public List<String> warnings() {
    return connection.feed().health().warnings(stream().name());
  }

  /** Whether its source is connected, and has given what gathered while it was not. */
  public boolean isCaughtUp() {
    return stream().binding().isHistorical() || connection.feed().isCaughtUp();
  }

  /** Lets a scan follow the stream from a position in the journal. */
  public LogCursor follow(LogReader reader, ScanReader scan, Hold from) {
    return connection
        .feed()
        .follow(reader, List.of(scan), from)
        .orElseThrow(
            () -> {
              from.close();
              return new SluiceException(
                  ErrorCode.STREAM_DROPPED, "The history of " + stream().name() + " has ended");
            })
        .get(0);
  }

  /**
   * Notes that a client reads it, and says whether nothing had been written to it or read before.
   */
  public boolean ask() {
    asked = true;
    return !begun.getAndSet(true) && !journalled;
  }

  /** Opens the source of a file's journal, unless the file has been read to its end. */
  public void startReading() {
    if (!begun.getAndSet(true) && !(stream().binding().isFinite() && journal.head().ended())) {
      identity = Optional.of(journal.head().identity());
      connection.keepOpen(identity, journal.head().end().after() > 0).join();
    }
  }

  /** Whether it can be read with no wait for its source or its first event. */
  public boolean isAtHand() {
    return begun.get() && !stream().binding().isHistorical() && connection.hasOpened();
  }

  SourceConnection connection() {
    return connection;
  }

  /** Whether a client would miss it. */
  boolean isWanted() {
    return asked || stream().binding().isMemory();
  }

  void noteWrite() {
    if (!begun.get()) {
      begun.set(true);
    }
  }

  /**
   * Goes on under a definition that continues the last.
   *
   * @return opens the source, if it must be opened anew
   */
  Optional<Supplier<CompletableFuture<?>>> update(BaseStream stream, boolean wanted) {
    BaseStream old = stream();
    Optional<String> oldIdentity = identity;
    boolean wasStored = journal.isStored();
    journal.retain(stream.retention());
    if (!stream.equals(old)) {
      connection.feed().redefine(stream);
    }
    if (wanted != journal.isStored()
        && ingest.journals().storage().isDurable()
        && !stream.isSystem()) {
      connection.feed().setStored(wanted);
    }
    journalled = wanted;
    identity = journal.isStored() ? Optional.of(journal.head().identity()) : Optional.empty();
    if (connection.isOpen()
        && identity.equals(oldIdentity)
        && stream.origin().equals(old.origin())) {
      return Optional.empty();
    }
    boolean moved = !stream.dataSource().equals(old.dataSource());
    boolean goesOn = wasStored && identity.isPresent();
    if (moved) {
      goesOn |= connection.disconnectForSuccessor();
      journal.replaceOffsets(goesOn ? offsetsAfterMove(old) : Map.of());
    }
    boolean interrupted = goesOn && !(moved && journal.head().offsets().isEmpty());
    Optional<String> newIdentity = identity;
    return Optional.of(
        () ->
            connection
                .keepOpen(newIdentity, interrupted)
                .thenRun(
                    () ->
                        oldIdentity
                            .filter(unused -> newIdentity.isEmpty())
                            .ifPresent(old.binding()::forget)));
  }

  /** Ends the history. Queries that do not read the journal go on, unless its source is resumed. */
  void close(SluiceException reason, boolean forGood) {

    Optional<String> session = identity;
    if (session.isEmpty()) {
      connection.feed().stopRecording(reason);
    } else {
      connection.disconnect();
      connection.feed().fail(reason);
      if (forGood) {
        ingest.workers().cleanUp(() -> stream().binding().forget(session.get()));
      }
    }

    ingest.journals().close(journal);
  }

  private Map<String, String> offsetsAfterMove(BaseStream old) {
    Resumption last = new Resumption(journal.head().identity(), journal.head().offsets());
    return old.binding().source().map(source -> source.offsetsAfterMove(last)).orElse(Map.of());
  }
}
