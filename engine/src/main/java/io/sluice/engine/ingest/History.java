package io.sluice.engine.ingest;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Journal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** What is kept of a stream: its log, and the instance that writes it. */
public final class History {
  private final SourceConnection supply;
  private final Recording recording;
  private final Ingest ingest;
  private final AtomicBoolean begun = new AtomicBoolean();
  private volatile boolean journalled;
  private volatile boolean asked;

  /** The name by which the source remembers where it is, while it does. */
  private Optional<String> identity = Optional.empty();

  History(SourceConnection supply, Recording recording, Ingest ingest) {
    this.supply = supply;
    this.recording = recording;
    this.ingest = ingest;
  }

  public Journal log() {
    return recording.log();
  }

  public BaseStream stream() {
    return supply.feed().stream();
  }

  /** Whether it is all that queries read, and on disk if there is a store. */
  public boolean isJournalled() {
    return journalled;
  }

  /** What it holds, as in "the last 10 events". */
  public String coverage() {
    return log().lacks(Long.MAX_VALUE, false)
        ? "the newest events that fit in " + ingest.logs().describeLimit()
        : log().retention().toString();
  }

  /** Why events may be missing from it right now. */
  public List<String> warnings() {
    return supply.feed().readers().health().warnings(stream().name());
  }

  public void follow(Follower follower) {
    recording.followers().add(follower);
    warnings().forEach(follower::warn);
  }

  public void unfollow(Follower follower) {
    recording.followers().remove(follower);
    resume();
  }

  /** Says that a follower may have room again. */
  public void resume() {
    if (recording.relieve()) {
      supply.feed().resume();
    }
  }

  /** As {@link Tap#wakeAt}. */
  public void wakeAt(long cti) {
    supply.feed().wakeAt(cti);
  }

  public Optional<String> slowestPartition() {
    return supply.feed().slowestPartition();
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
    if (!begun.getAndSet(true) && !(stream().binding().isFinite() && log().head().ended())) {
      identity = Optional.of(log().head().identity());
      supply.keepOpen(identity).join();
    }
  }

  SourceConnection supply() {
    return supply;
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
  Optional<Supplier<CompletableFuture<?>>> update(BaseStream stream, boolean journal) {
    BaseStream old = stream();
    Optional<String> oldIdentity = identity;
    log().retain(stream.retention());
    if (!stream.equals(old)) {
      supply.feed().redefine(stream);
    }
    if (journal != log().isStored() && ingest.logs().canStore() && !stream.isSystem()) {
      supply.feed().setStored(journal);
    }
    journalled = journal;
    identity = log().isStored() ? Optional.of(log().head().identity()) : Optional.empty();
    if (supply.isOpen() && identity.equals(oldIdentity) && stream.origin().equals(old.origin())) {
      return Optional.empty();
    }
    if (!stream.dataSource().equals(old.dataSource())) {
      supply.disconnect();
      log().forgetOffsets();
    }
    Optional<String> wanted = identity;
    return Optional.of(
        () ->
            supply
                .keepOpen(wanted)
                .thenRun(
                    () ->
                        oldIdentity
                            .filter(unused -> wanted.isEmpty())
                            .ifPresent(old.binding()::forget)));
  }

  /**
   * Ends the history. Queries that the instance hands events to go on, unless its source is
   * resumed.
   */
  void close(SluiceException reason, boolean forGood) {
    recording.followers().forEach(follower -> follower.fail(reason));
    Optional<String> session = identity;
    if (session.isEmpty()) {
      supply.feed().stopRecording();
    } else {
      supply.disconnect();
      supply.feed().fail(reason);
      if (forGood) {
        ingest.workers().cleanUp(() -> stream().binding().forget(session.get()));
      }
    }
    recording.followers().clear();
    recording.relieve();
    ingest.logs().close(log());
  }
}
