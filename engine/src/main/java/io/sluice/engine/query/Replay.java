package io.sluice.engine.query;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.sluice.core.time.EventModel;
import io.sluice.core.time.Lateness;
import io.sluice.core.time.RowNotice;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.TimePolicy;
import io.sluice.engine.circuit.Circuit;
import io.sluice.engine.ingest.History;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.journal.Slice;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.ReplayBounds;
import io.sluice.planner.plan.WholeWindows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds where an input with a REPLAY hint begins in its history: at the first event that arrived in
 * that time, or further back where a window begins earlier.
 */
public final class Replay implements AutoCloseable {
  private static final long ALL = WholeWindows.ALL;

  private final Pipeline.Input input;
  private final int number;
  private final History history;
  private final Journal journal;
  private final Consumer<String> warnings;

  /** Keeps all that it may go back to. */
  private final Hold everything;

  private LogPosition start;

  /** Where the events begin that are asked for. */
  private LogPosition asked;

  /** Before this are the events for which the tables of temporal joins are not known. */
  private LogPosition reached = new LogPosition(0, 0);

  /** The time of the earliest event that is asked for, if it has any and is windowed. */
  private OptionalLong firstTime = OptionalLong.empty();

  private Replay(Pipeline.Input input, int number, History history, Consumer<String> warnings) {
    this.input = input;
    this.number = number;
    this.history = history;
    this.journal = history.journal();
    this.warnings = warnings;
    this.everything = journal.holdAll();
    this.start = everything.position();
    this.asked = start;
  }

  /**
   * Holds each input's history from where it begins, and tells the circuit which windows are whole.
   *
   * @param outlivesEnds whether the query goes on after an ADVANCE STREAM ... TO END
   * @param tables are started by this, also if nothing is replayed
   */
  public static Map<Pipeline.Input, Hold> begin(
      Circuit circuit,
      Map<Pipeline.Input, History> replayed,
      boolean outlivesEnds,
      TableStarts tables,
      Consumer<String> warnings) {
    WholeWindows windows = circuit.wholeWindows();
    List<Replay> all = new ArrayList<>();
    Set<String> notices = new LinkedHashSet<>();
    try {
      replayed.forEach(
          (input, history) ->
              all.add(new Replay(input, circuit.inputs().indexOf(input), history, notices::add)));
      all.forEach(replay -> replay.findAsked(outlivesEnds));
      coverWindows(all, windows);
      all.forEach(replay -> tables.need(replay.journal, replay.start));
      tables.start();
      boolean skips = false;
      for (Replay replay : all) {
        skips |= replay.skipUnreached(tables);
      }
      if (skips) {
        for (Replay replay : all) {
          replay.start = replay.asked;
          replay.firstTime = OptionalLong.empty();
        }
        coverWindows(all, windows);
      }
      notices.forEach(warnings);
      Map<Pipeline.Input, Hold> holds = new HashMap<>();
      for (Replay replay : all) {
        Hold hold = replay.everything.copy();
        hold.moveTo(replay.start);
        holds.put(replay.input, hold);
      }
      return holds;
    } finally {
      all.forEach(Replay::close);
    }
  }

  @Override
  public void close() {
    everything.close();
  }

  private static void coverWindows(List<Replay> all, WholeWindows windows) {
    List<Replay> windowed =
        all.stream().filter(replay -> windows.isWindowed(replay.number)).toList();
    // Where nothing is left out, every window is whole.
    List<Replay> cut =
        windowed.stream()
            .filter(replay -> replay.peers(windowed, windows).anyMatch(Replay::hasEarlierEvents))
            .toList();
    cut.forEach(Replay::findFirstTime);
    cut.forEach(replay -> replay.goBack(windows, askedFrom(replay.peers(cut, windows).toList())));
  }

  /** The time of the earliest event that is asked for, or with none, of the next that may come. */
  private static long askedFrom(List<Replay> peers) {
    return peers.stream()
        .flatMapToLong(replay -> replay.firstTime.stream())
        .min()
        .orElseGet(() -> peers.stream().mapToLong(Replay::present).min().orElseThrow());
  }

  private Stream<Replay> peers(List<Replay> all, WholeWindows windows) {
    return all.stream().filter(other -> windows.shareWindow(number, other.number));
  }

  private void findAsked(boolean outlivesEnds) {
    long millis = input.scan().stream().replayMillis();
    try (Hold last = journal.holdLast(millis)) {
      start = last.position();
    }
    if (!history.stream().binding().isHistorical()) {
      warnIfShorter(millis, !outlivesEnds && history.ask());
    }
    LogPosition lastEnd = journal.head().lastEnd();
    if (!outlivesEnds && input.usesTime() && start.after() < lastEnd.after()) {
      warnings.accept(
          "The replay starts after the last ADVANCE STREAM "
              + name()
              + " TO END, since time began afresh there");
      start = lastEnd;
    }
    start = new LogPosition(start.after(), journal.nextEvent(start));
    asked = start;
  }

  /** Asks for no event that the tables do not reach, and says whether it has needed any. */
  private boolean skipUnreached(TableStarts tables) {
    Optional<LogPosition> later = tables.skip(journal, start);
    later.ifPresent(
        position -> {
          warnings.accept(
              "The replay is partial, as %s; it leaves those out, and any window that they are in"
                  .formatted(tables.reasonFor(name())));
          reached = position;
          asked = position.event() > asked.event() ? position : asked;
        });
    return later.isPresent();
  }

  private void warnIfShorter(long millis, boolean justBegun) {
    if (justBegun) {
      warnings.accept(
          "There is nothing to replay, as the history of "
              + name()
              + " has just begun; with RETAIN it is kept from the stream's creation");
    } else if (journal.lacks(millis, true)
        || (journal.retention().millis() < millis && journal.nextEvent(start) > 0)) {
      warnings.accept(
          "The replay is partial, as "
              + name()
              + " keeps only "
              + history.coverage()
              + "; to keep more from now on, give it a longer RETAIN");
    } else {
      history
          .begunLateAt()
          .filter(began -> began.toEpochMilli() > journal.clock().ago(millis))
          .ifPresent(
              began ->
                  warnings.accept(
                      "The replay is partial, as the history of %s began only at %s; with RETAIN it is kept from the stream's creation"
                          .formatted(name(), began)));
    }
  }

  /** The first event after the last end before the start. Time began afresh there. */
  private long firstOfEpoch() {
    LogPosition lastEnd = journal.head().lastEnd();
    return lastEnd.event() <= start.event() ? lastEnd.event() : 0;
  }

  private boolean hasEarlierEvents() {
    return start.event() > firstOfEpoch();
  }

  /** A late event counts at the CTI that it met, as the windows before that had closed. */
  private void findFirstTime() {
    long earliest = Long.MAX_VALUE;
    for (Iterator<Entry> entries = journal.entriesAfter(start.after()).iterator();
        entries.hasNext(); ) {
      Arrival arrival = entries.next().from(start.event()).arrival();
      long[] times =
          arrival.size() == 0
              ? new long[0]
              : Arrays.copyOf(requireNonNull(arrival.batch()).starts(), arrival.size());
      for (RowNotice late : arrival.late()) {
        times[late.row()] =
            late.explanation() instanceof Lateness lateness ? lateness.cti() : arrival.cti();
      }
      earliest = Math.min(earliest, Arrays.stream(times).min().orElse(earliest));
      if (arrival.cti() >= earliest || (arrival.ends() && earliest != Long.MAX_VALUE)) {
        firstTime = OptionalLong.of(earliest);
        return;
      }
    }
    if (earliest != Long.MAX_VALUE) {
      firstTime = OptionalLong.of(Math.min(earliest, present()));
    }
  }

  /** The earliest time that a further event can have without being late. */
  private long present() {
    return history.stream().time().eventTime() ? history.cti() : journal.clock().millis();
  }

  private void goBack(WholeWindows windows, long askedTime) {
    long needed = windows.neededFrom(number, askedTime);
    long epoch = firstOfEpoch();
    long complete = ALL;
    try (Slice slice = journal.slice()) {
      long oldest = Longs.max(epoch, slice.firstEvent(), reached.event());
      long first = slice.firstAliveFrom(needed, oldest, start.event());
      if (first > oldest) {
        complete = needed;
      }
      if (reached.event() > Math.max(epoch, slice.firstEvent())) {
        complete = Math.max(complete, lostUntil(slice, reached.event()));
      } else if (slice.firstEvent() > epoch) {
        long lost = lostUntil(slice, slice.firstEvent());
        complete = Math.max(complete, lost);
        if (windows.isRetimed(number)) {
          warnings.accept(
              "The replay leaves out the windows that began before its first row, as %s may have lost events of theirs; it keeps only %s"
                  .formatted(name(), history.coverage()));
        } else if (lost > needed) {
          warnings.accept(
              "The replay leaves out the windows that began before %s, as %s has lost events of theirs; it keeps only %s"
                  .formatted(Instant.ofEpochMilli(lost), name(), history.coverage()));
        }
      }
      if (first < start.event()) {
        start = journal.positionOf(first);
      }
    }
    windows.setBounds(number, new ReplayBounds(complete, askedTime));
  }

  /** Just after the last time at which an event before this one was alive. */
  private long lostUntil(Slice slice, long event) {
    long until = slice.latestBefore(event).aliveUntil();
    TimePolicy time = history.stream().time();
    if (journal.head().lastEnd().after() == 0
        || time.eventModel() != EventModel.POINT
        || time.ctiFrequency() != 1) {
      return until;
    }
    // The lost events before an end may have had any times. Those after it have moved the CTI.
    return journal
        .entriesAfter(journal.positionOf(event).after())
        .findFirst()
        .map(entry -> entry.arrival().cti())
        .or(() -> Optional.of(history.cti()).filter(unused -> event == reached.event()))
        .filter(cti -> cti != TimeGate.NO_CTI)
        .map(cti -> Math.min(until, cti + time.ctiDelay() + 1))
        .orElse(until);
  }

  private String name() {
    return history.stream().name();
  }
}
