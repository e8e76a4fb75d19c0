package io.sluice.core.harness;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.harness.Step.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A data window as a plain list, with a clock that visits every millisecond. */
public final class NaiveDataWindow {
  /** The number of kinds that {@link #random} makes. */
  public static final int KINDS = 10;

  /** The cause of an update that no event made. */
  public static final int CLOCK = -1;

  /** An update, whose events are named by their place in the input, as is its cause. */
  public record Update(long time, int cause, List<Integer> leaving, List<Integer> entering) {}

  private final DataWindow window;
  private final List<Event> events;
  private final List<Integer> held = new ArrayList<>();
  private final List<Integer> collected = new ArrayList<>();
  private final List<Update> updates = new ArrayList<>();

  private long firstEntry = Long.MAX_VALUE;

  private NaiveDataWindow(DataWindow window, List<Event> events) {
    this.window = window;
    this.events = events;
  }

  /** A window over the columns of {@link Scripts}. */
  public static DataWindow random(int kind, Random random) {
    List<Integer> keys = List.of(Scripts.KEY, Scripts.PART).subList(0, 1 + random.nextInt(2));
    long size = 2L + random.nextInt(5);
    return switch (kind) {
      case 0 -> new DataWindow.Length(size, List.of());
      case 1 -> new DataWindow.Length(1, List.of());
      case 2 -> new DataWindow.Length(1, keys);
      case 3 -> new DataWindow.Length(size, keys);
      case 4 -> new DataWindow.FirstUnique(keys);
      case 5 -> new DataWindow.KeepAll();
      case 6 -> new DataWindow.LengthBatch(size - 1);
      case 7 -> new DataWindow.Time(1L + random.nextInt(12));
      case 8 -> new DataWindow.TimeBatch(size, null);
      default -> new DataWindow.TimeBatch(size, random.nextInt(2000) - 1000L);
    };
  }

  /** The updates up to a time, for events in order of time. */
  public static List<Update> updates(DataWindow window, List<Event> events, long until) {
    return updates(window, events, events.stream().map(Event::start).toList(), until);
  }

  /** For events that come at the given times, which are after their starts if they are late. */
  public static List<Update> updates(
      DataWindow window, List<Event> events, List<Long> times, long until) {
    NaiveDataWindow model = new NaiveDataWindow(window, events);
    int next = 0;
    for (long time = times.get(0); time <= until; time++) {
      model.tick(time);
      for (; next < events.size() && times.get(next) == time; next++) {
        model.arrive(time, next);
      }
    }
    return model.updates;
  }

  private void tick(long time) {
    if (window instanceof DataWindow.Time span) {
      List<Integer> old =
          held.stream().filter(event -> events.get(event).start() + span.millis() == time).toList();
      change(time, CLOCK, old, List.of());
    } else if (window instanceof DataWindow.TimeBatch batch) {
      long anchor = batch.reference() == null ? firstEntry : batch.reference();
      if ((time - anchor) % batch.millis() == 0) {
        release(time, CLOCK);
      }
    }
  }

  private void arrive(long time, int event) {
    List<Object> key = events.get(event).get(window.keys());
    List<Integer> sameKey =
        held.stream().filter(other -> events.get(other).get(window.keys()).equals(key)).toList();
    long age = time - events.get(event).start();
    if ((window instanceof DataWindow.Time span && age >= span.millis())
        || (window instanceof DataWindow.TimeBatch period && age >= period.millis())
        || (window instanceof DataWindow.Length unique
            && unique.size() == 1
            && !key.isEmpty()
            && sameKey.stream()
                .anyMatch(other -> events.get(other).start() > events.get(event).start()))) {
      return;
    }
    firstEntry = Math.min(firstEntry, time);
    if (window instanceof DataWindow.Length length) {
      change(
          time, event, sameKey.subList(0, sameKey.size() < length.size() ? 0 : 1), List.of(event));
    } else if (window instanceof DataWindow.LengthBatch batch) {
      collected.add(event);
      if (collected.size() == batch.size()) {
        release(time, event);
      }
    } else if (window instanceof DataWindow.TimeBatch) {
      collected.add(event);
    } else if (sameKey.isEmpty() || !(window instanceof DataWindow.FirstUnique)) {
      change(time, event, List.of(), List.of(event));
    }
  }

  private void release(long time, int cause) {
    change(time, cause, List.copyOf(held), List.copyOf(collected));
    collected.clear();
  }

  private void change(long time, int cause, List<Integer> leaving, List<Integer> entering) {
    held.removeAll(leaving);
    held.addAll(entering);
    if (!leaving.isEmpty() || !entering.isEmpty()) {
      updates.add(new Update(time, cause, leaving, entering));
    }
  }
}
