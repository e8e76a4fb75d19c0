package io.sluice.core.window;

import io.sluice.core.batch.Batch;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Cuts windows by their definitions, from all the events at once. */
final class NaiveWindows {
  /** A window, the time of its rows, the CTI that closes it, and its events in order. */
  record Cut(long start, long end, long time, long closedAt, List<Event> events) {}

  private NaiveWindows() {}

  static List<Cut> cut(Window window, List<Step> script, long endOfOpenEdges) {
    IdentityHashMap<Event, Long> ctis = new IdentityHashMap<>();
    List<Event> arrived = lifetimes(script, endOfOpenEdges, ctis);
    List<Event> events = arrived.stream().sorted(Comparator.comparingLong(Event::start)).toList();
    List<Event> whenDue =
        arrived.stream()
            .sorted(Comparator.comparingLong(event -> Math.max(event.start(), ctis.get(event))))
            .toList();
    List<Cut> cuts = new ArrayList<>();
    if (window instanceof Window.Fixed fixed) {
      fixed(fixed, events, cuts);
    } else if (window instanceof Window.Session session) {
      sessions(session, inOpenSessions(session, whenDue, ctis), cuts);
      return cuts;
    } else if (window instanceof Window.Sliding sliding) {
      for (Event trigger : events) {
        long end = trigger.start();
        long start = end - sliding.size();
        if (end >= ctis.get(trigger)) {
          cuts.add(
              new Cut(
                  start,
                  end,
                  end,
                  end + 1,
                  events.stream()
                      .filter(event -> event.start() >= start && event.start() <= end)
                      .toList()));
        }
      }
    } else if (window instanceof Window.Count count) {
      List<Event> moved =
          whenDue.stream()
              .map(event -> event.at(Math.max(event.start(), ctis.get(event))))
              .toList();
      for (int seen = (int) count.size(); seen <= moved.size(); seen++) {
        if (seen % count.every() == 0) {
          List<Event> last = moved.subList(seen - (int) count.size(), seen);
          long time = moved.get(seen - 1).start();
          cuts.add(new Cut(last.get(0).start(), time + 1, time, time, last));
        }
      }
      return cuts;
    } else {
      return snapshots(whenDue, ctis);
    }
    cuts.replaceAll(
        cut ->
            new Cut(
                cut.start,
                cut.end,
                cut.time,
                cut.closedAt,
                cut.events.stream().filter(event -> ctis.get(event) < cut.closedAt).toList()));
    return cuts;
  }

  /** A late event counts from the last bound that the CTI had reached. */
  private static List<Cut> snapshots(List<Event> whenDue, IdentityHashMap<Event, Long> ctis) {
    NavigableSet<Long> bounds = new TreeSet<>();
    IdentityHashMap<Event, Long> counted = new IdentityHashMap<>();
    for (Event event : whenDue) {
      long from =
          Math.max(
              event.start(),
              Objects.requireNonNullElse(bounds.floor(ctis.get(event)), Long.MIN_VALUE));
      if (from <= event.end() && (from < event.end() || from >= ctis.get(event))) {
        counted.put(event, from);
        bounds.addAll(List.of(from, event.end()));
      }
    }
    List<Event> events =
        whenDue.stream()
            .filter(counted::containsKey)
            .sorted(Comparator.comparingLong(Event::start))
            .toList();
    return bounds.tailSet(bounds.first(), false).stream()
        .map(
            end -> {
              long start = bounds.lower(end);
              return new Cut(
                  start,
                  end,
                  end - 1,
                  end,
                  events.stream()
                      .filter(event -> counted.get(event) <= start && event.end() > start)
                      .toList());
            })
        .toList();
  }

  /** Leaves out the late events that would change a closed session, or be in one. */
  private static List<Event> inOpenSessions(
      Window.Session window, List<Event> whenDue, IdentityHashMap<Event, Long> ctis) {
    List<Event> taken = new ArrayList<>();
    long shortest = Math.min(window.gap(), cutOf(window, 0));
    for (Event event : whenDue) {
      List<Event> own =
          new ArrayList<>(
              taken.stream()
                  .filter(
                      other -> other.get(window.partition()).equals(event.get(window.partition())))
                  .toList());
      long cti = ctis.get(event);
      List<Cut> before = sessionsOf(window, own);
      own.add(event);
      List<Cut> after = sessionsOf(window, own);
      Cut open = before.stream().filter(cut -> cut.closedAt > cti).findAny().orElse(null);
      boolean reachesTooFarBack =
          open != null
              && event.start() < open.start
              && (event.start()
                      < open.events.stream()
                              .mapToLong(each -> Math.max(each.start(), ctis.get(each)))
                              .min()
                              .orElseThrow()
                          - shortest
                  || (open.events.get(open.events.size() - 1).start() + window.gap()
                          >= cutOf(window, event.start())
                      && cutOf(window, event.start()) < cutOf(window, open.start)));
      if (event.start() >= cti
          || (!reachesTooFarBack && closedBy(cti, before).equals(closedBy(cti, after)))) {
        taken.add(event);
      }
    }
    taken.sort(Comparator.comparingLong(Event::start));
    return taken;
  }

  private static List<Cut> sessionsOf(Window.Session window, List<Event> events) {
    List<Cut> cuts = new ArrayList<>();
    sessions(window, events.stream().sorted(Comparator.comparingLong(Event::start)).toList(), cuts);
    return cuts;
  }

  private static List<Cut> closedBy(long cti, List<Cut> cuts) {
    return cuts.stream().filter(cut -> cut.closedAt <= cti).toList();
  }

  /** The events as they came, each edge with the end that it gets. Notes the CTI that each met. */
  private static List<Event> lifetimes(
      List<Step> script, long endOfOpenEdges, IdentityHashMap<Event, Long> ctis) {
    List<Event> sent = Scripts.inArrivalOrder(script);
    List<Event> events = new ArrayList<>(sent);
    events.replaceAll(event -> event.end() == Batch.OPEN ? event.endingAt(endOfOpenEdges) : event);
    for (Event event : sent) {
      if (event.closes() != Batch.NO_ARRIVAL) {
        events.set((int) event.closes(), sent.get((int) event.closes()).endingAt(event.start()));
      }
    }
    List<Scripts.Sent> met = Scripts.sent(script);
    IntStream.range(0, events.size())
        .forEach(index -> ctis.put(events.get(index), met.get(index).cti()));
    events.removeIf(event -> event.closes() != Batch.NO_ARRIVAL);
    return events;
  }

  private static Cut overlapping(long start, long end, List<Event> events) {
    return new Cut(
        start,
        end,
        end - 1,
        end,
        events.stream()
            .filter(event -> Math.max(start, event.start()) < Math.min(end, event.end()))
            .toList());
  }

  private static void fixed(Window.Fixed window, List<Event> events, List<Cut> cuts) {
    long size = window.size();
    long slide = window instanceof Window.Hop hop ? hop.slide() : size;
    long step = window instanceof Window.Cumulate cumulate ? cumulate.step() : size;
    long last = events.stream().mapToLong(Event::end).max().orElseThrow();
    for (long start = events.get(0).start() - size; start < last; start++) {
      for (long length = 1; length <= size; length++) {
        if ((start - window.offset()) % slide == 0 && (length % step == 0 || length == size)) {
          cuts.add(overlapping(start, start + length, events));
        }
      }
    }
  }

  private static void sessions(Window.Session window, List<Event> events, List<Cut> cuts) {
    Map<List<Long>, List<Event>> byBounds = new HashMap<>();
    for (List<Event> partition : Scripts.groups(events, window.partition()).values()) {
      int to = 0;
      while (to < partition.size()) {
        int from = to++;
        long start = partition.get(from).start();
        while (to < partition.size()
            && partition.get(to).start() - partition.get(to - 1).start() <= window.gap()
            && partition.get(to).start() < cutOf(window, start)) {
          to++;
        }
        long end = Math.min(partition.get(to - 1).start() + window.gap(), cutOf(window, start));
        long closedAt = end + (end == cutOf(window, start) ? 0 : 1);
        byBounds
            .computeIfAbsent(List.of(closedAt, end, start), unused -> new ArrayList<>())
            .addAll(partition.subList(from, to));
      }
    }
    byBounds.forEach(
        (bounds, members) -> {
          members.sort(Comparator.comparingInt(events::indexOf));
          cuts.add(
              new Cut(bounds.get(2), bounds.get(1), bounds.get(1) - 1, bounds.get(0), members));
        });
    cuts.sort(Comparator.comparingLong(Cut::end).thenComparingLong(Cut::start));
  }

  private static long cutOf(Window.Session window, long start) {
    return window.longest() == Window.Session.UNLIMITED
        ? Long.MAX_VALUE
        : !window.atMultiples()
            ? start + window.longest()
            : LongStream.iterate(start + window.longest() + 1, time -> time + 1)
                .filter(time -> time % window.longest() == 0)
                .findFirst()
                .orElseThrow();
  }
}
