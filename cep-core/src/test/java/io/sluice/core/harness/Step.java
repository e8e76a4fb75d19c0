package io.sluice.core.harness;

import java.util.Arrays;
import java.util.List;

/** One call that an operator's input receives. */
public sealed interface Step {
  /** A row with its marks. */
  record Event(long start, long end, boolean removal, boolean continues, List<Object> values)
      implements Step {
    public static Event point(long start, Object... values) {
      return new Event(start, start + 1, false, false, Arrays.asList(values));
    }

    public static Event point(long start, List<Object> values) {
      return point(start, values.toArray());
    }

    public Event asRemoval() {
      return new Event(start, end, true, continues, values);
    }

    public Event continuing() {
      return new Event(start, end, removal, true, values);
    }

    public Event endingAt(long newEnd) {
      return new Event(start, newEnd, removal, continues, values);
    }

    public Object get(int column) {
      return values.get(column);
    }
  }

  record Advance(long cti) implements Step {}
}
