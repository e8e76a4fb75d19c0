package io.sluice.core.window;

import io.sluice.core.batch.Batch;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Cuts windows by their definitions, from all the events at once. */
final class NaiveWindows {
  /** A window, the time of its rows, the CTI that closes it, and its events in order. */
  record Cut(long start, long end, long time, long closedAt, List<Event> events) {}

  private NaiveWindows() {}

  static List<Cut> cut(Window window, List<Step> script, long endOfOpenEdges) {
    List<Event> events = lifetimes(script, endOfOpenEdges);
    List<Cut> cuts = new ArrayList<>();
    if (window instanceof Window.Fixed fixed) {
      fixed(fixed, events, cuts);
    } else if (window instanceof Window.Session session) {
      sessions(session, events, cuts);
    } else if (window instanceof Window.Sliding sliding) {
      for (Event trigger : events) {
        long end = trigger.start();
        long start = end - sliding.size();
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
    } else if (window instanceof Window.Count count) {
      for (int seen = (int) count.size(); seen <= events.size(); seen++) {
        if (seen % count.every() == 0) {
          List<Event> last = events.subList(seen - (int) count.size(), seen);
          long time = events.get(seen - 1).start();
          cuts.add(new Cut(last.get(0).start(), time + 1, time, time, last));
        }
      }
    } else {
      long[] bounds =
          events.stream()
              .flatMapToLong(event -> LongStream.of(event.start(), event.end()))
              .distinct()
              .sorted()
              .toArray();
      for (int i = 1; i < bounds.length; i++) {
        cuts.add(overlapping(bounds[i - 1], bounds[i], events));
      }
    }
    return cuts;
  }

  /** The events in order of time, each edge with the end that it gets in the end. */
  private static List<Event> lifetimes(List<Step> script, long endOfOpenEdges) {
    List<Event> sent = Scripts.inArrivalOrder(script);
    List<Event> events = new ArrayList<>(sent);
    events.replaceAll(event -> event.end() == Batch.OPEN ? event.endingAt(endOfOpenEdges) : event);
    for (Event event : sent) {
      if (event.closes() != Batch.NO_ARRIVAL) {
        events.set((int) event.closes(), sent.get((int) event.closes()).endingAt(event.start()));
      }
    }
    events.removeIf(event -> event.closes() != Batch.NO_ARRIVAL);
    events.sort(Comparator.comparingLong(Event::start));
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
            && partition.get(to).start() - start < window.longest()) {
          to++;
        }
        long length =
            Math.min(partition.get(to - 1).start() + window.gap() - start, window.longest());
        long closedAt = start + length + (length == window.longest() ? 0 : 1);
        byBounds
            .computeIfAbsent(List.of(closedAt, start + length, start), unused -> new ArrayList<>())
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
}
