package io.sluice.driver.listener;

import io.sluice.driver.frame.Frame;
import io.sluice.jdbc.Event;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers rows into updates, which may span frames. */
final class UpdateCollector {
  /** Takes a whole update, with null for a side that has no rows. */
  interface Target {
    void update(Event @Nullable [] newEvents, Event @Nullable [] oldEvents);
  }

  private final EventShape shape;
  private final Target target;
  private final List<Event> entering = new ArrayList<>();
  private final List<Event> leaving = new ArrayList<>();

  UpdateCollector(EventShape shape, Target target) {
    this.shape = shape;
    this.target = target;
  }

  void add(Frame frame) {
    boolean[] continuations = frame.continuations();
    boolean[] removals = frame.removals();
    for (int row = frame.from(); row < frame.to(); row++) {
      if (continuations == null || !continuations[row]) {
        complete();
      }
      (removals != null && removals[row] ? leaving : entering).add(new RowEvent(shape, frame, row));
    }
  }

  /** Passes on the rows so far as one update, if there are any. */
  void complete() {
    if (!entering.isEmpty() || !leaving.isEmpty()) {
      target.update(take(entering), take(leaving));
    }
  }

  private static Event @Nullable [] take(List<Event> side) {
    Event[] events = side.isEmpty() ? null : side.toArray(new Event[0]);
    side.clear();
    return events;
  }
}
