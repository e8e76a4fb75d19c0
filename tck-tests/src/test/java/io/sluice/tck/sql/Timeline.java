package io.sluice.tck.sql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Random events in disorder, and the windows that hold them, found in the slowest way. */
final class Timeline {
  /** Times are whole seconds, so that ties and events on a boundary are common. */
  record Event(int id, String k, Long v, long t) {
    boolean isPositive() {
      return v != null && v > 0;
    }
  }

  record Window(long start, long end, List<Event> events) {
    Window where(Predicate<Event> test) {
      return new Window(start, end, events.stream().filter(test).toList());
    }
  }

  private final long delay;
  private final List<Event> arrivals = new ArrayList<>();
  private final List<Event> ordered = new ArrayList<>();

  Timeline(Random random) {
    delay = random.nextInt(5);
    int disorder = random.nextInt(1, 7);
    long now = random.nextInt(-30, 30);
    long cti = Long.MIN_VALUE;
    for (int id = 0; id < 120; id++) {
      now += random.nextInt(15) == 0 ? random.nextInt(20) : random.nextInt(2);
      Event event =
          new Event(
              id,
              Arrays.asList("a", "b", "c", null).get(random.nextInt(4)),
              random.nextInt(8) == 0 ? null : Long.valueOf(random.nextInt(-3, 10)),
              now - random.nextInt(disorder));
      arrivals.add(event);
      if (event.t() >= cti) {
        ordered.add(event);
      }
      cti = Math.max(cti, event.t() - delay);
    }
    ordered.sort(Comparator.comparingLong(Event::t));
  }

  long delay() {
    return delay;
  }

  /** All events, late ones too. */
  List<Event> arrivals() {
    return arrivals;
  }

  /** The events that are not late, as they came. */
  List<Event> onTime() {
    return arrivals.stream().filter(ordered::contains).toList();
  }

  /** The events that are not late, by time and then by arrival. */
  List<Event> ordered() {
    return ordered;
  }

  List<Window> hop(long slide, long size, long offset) {
    return starts(slide, offset).mapToObj(start -> between(start, start + size)).toList();
  }

  List<Window> cumulate(long step, long size) {
    return starts(size, 0)
        .boxed()
        .flatMap(
            start ->
                LongStream.rangeClosed(1, size / step)
                    .mapToObj(n -> between(start, start + n * step)))
        .toList();
  }

  List<Window> sliding(long size) {
    return ordered.stream().map(event -> between(event.t() - size, event.t() + 1)).toList();
  }

  List<Window> counted(int size, int every) {
    return IntStream.rangeClosed(size, ordered.size())
        .filter(seen -> seen % every == 0)
        .mapToObj(seen -> new Window(0, 0, ordered.subList(seen - size, seen)))
        .toList();
  }

  /** Each point event lives for a millisecond, so the end is given as the start. */
  List<Window> snapshots() {
    return ordered.stream()
        .map(Event::t)
        .distinct()
        .map(t -> new Window(t, t, between(t, t + 1).events()))
        .toList();
  }

  static List<Window> sessions(List<Event> events, long gap, long longest) {
    List<Window> sessions = new ArrayList<>();
    int first = 0;
    for (int next = 1; next <= events.size(); next++) {
      long start = events.get(first).t();
      long end = events.get(next - 1).t() + gap;
      long cut = (start / longest + 2) * longest;
      if (next == events.size() || events.get(next).t() > end || events.get(next).t() >= cut) {
        sessions.add(new Window(start, Math.min(end, cut), events.subList(first, next)));
        first = next;
      }
    }
    return sessions;
  }

  static Collection<List<Event>> byKey(List<Event> events) {
    return events.stream()
        .collect(Collectors.groupingBy(event -> String.valueOf(event.k())))
        .values();
  }

  private LongStream starts(long slide, long offset) {
    return LongStream.range(-100, ordered.get(ordered.size() - 1).t() + 1)
        .filter(start -> Math.floorMod(start - offset, slide) == 0);
  }

  private Window between(long start, long end) {
    return new Window(start, end, ordered).where(event -> event.t() >= start && event.t() < end);
  }
}
