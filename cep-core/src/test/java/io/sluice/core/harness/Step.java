package io.sluice.core.harness;

import io.sluice.core.batch.Batch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One call that an operator's input receives. */
public sealed interface Step {
  /** A row with its marks. Its arrival number is its place among the events of a script. */
  record Event(
      long start, long end, long closes, boolean removal, boolean continues, List<Object> values)
      implements Step {
    public static Event point(long start, Object... values) {
      return of(start, Arrays.asList(values));
    }

    public static Event of(long start, List<Object> values) {
      return new Event(start, start + 1, Batch.NO_ARRIVAL, false, false, values);
    }

    public Event asRemoval() {
      return new Event(start, end, closes, true, continues, values);
    }

    public Event continuing(boolean sameUpdate) {
      return new Event(start, end, closes, removal, sameUpdate, values);
    }

    public Event endingAt(long newEnd) {
      return new Event(start, newEnd, closes, removal, continues, values);
    }

    public Event closing(long arrival) {
      return new Event(start, end, arrival, removal, continues, values);
    }

    public Event at(long time) {
      return new Event(time, time + 1, closes, removal, continues, values);
    }

    /** A point at the same time with further values. */
    public Event with(List<?> more) {
      List<Object> all = new ArrayList<>(values);
      all.addAll(more);
      return new Event(start, start + 1, Batch.NO_ARRIVAL, removal, false, all);
    }

    public Object get(int column) {
      return values.get(column);
    }

    public List<Object> get(List<Integer> columns) {
      return columns.stream().map(values::get).toList();
    }
  }

  record Advance(long cti) implements Step {}

  /** Sends the steps after it to another input; at first they go to port 0. */
  record Port(int number) implements Step {}
}
