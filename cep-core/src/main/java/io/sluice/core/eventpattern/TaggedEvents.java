package io.sluice.core.eventpattern;

import io.sluice.core.batch.ValueSizes;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The events of a partial match, latest first. Immutable, so that matches share their beginning.
 */
final class TaggedEvents {
  static final TaggedEvents NONE = new TaggedEvents();

  private static final long BYTES_PER_EVENT = 56;

  /** Of this event and all before it. */
  final long bytes;

  private final int count;
  private final int filter;
  private final @Nullable Object[] values;
  private final TaggedEvents earlier;

  private TaggedEvents() {
    bytes = 0;
    count = 0;
    filter = -1;
    values = new Object[0];
    earlier = this;
  }

  private TaggedEvents(TaggedEvents earlier, int filter, @Nullable Object[] values) {
    long size = earlier.bytes + BYTES_PER_EVENT;
    for (Object value : values) {
      size += ValueSizes.estimate(value);
    }
    bytes = size;
    count = earlier.count + 1;
    this.filter = filter;
    this.values = values;
    this.earlier = earlier;
  }

  TaggedEvents with(int eventFilter, @Nullable Object[] eventValues) {
    return new TaggedEvents(this, eventFilter, eventValues);
  }

  /** These events, and then those that {@code other} has beyond its {@code beginning}. */
  TaggedEvents with(TaggedEvents other, TaggedEvents beginning) {
    if (other.count == beginning.count) {
      return this;
    }
    if (count == beginning.count) {
      return other;
    }
    Deque<TaggedEvents> added = new ArrayDeque<>();
    for (TaggedEvents event = other; event.count > beginning.count; event = event.earlier) {
      added.push(event);
    }
    TaggedEvents all = this;
    for (TaggedEvents event : added) {
      all = all.with(event.filter, event.values);
    }
    return all;
  }

  /** NULL if the filter has taken no event. */
  @Nullable Object read(EventPatternSpec.TagValue value) {
    List<@Nullable Object> all = null;
    for (TaggedEvents event = this; event.count > 0; event = event.earlier) {
      if (event.filter == value.filter()) {
        if (!value.repeated()) {
          return event.values[value.column()];
        }
        all = all == null ? new ArrayList<>() : all;
        all.add(event.values[value.column()]);
      }
    }
    if (all != null) {
      Collections.reverse(all);
    }
    return all;
  }

  /** Writes only the events that are not among the {@code written}, and numbers them there. */
  void write(IdentityHashMap<TaggedEvents, Integer> written, StateWriter state) {
    Deque<TaggedEvents> fresh = new ArrayDeque<>();
    TaggedEvents known = this;
    for (; known.count > 0 && !written.containsKey(known); known = known.earlier) {
      fresh.push(known);
    }
    state.writeInt(written.getOrDefault(known, -1));
    state.writeInt(fresh.size());
    for (TaggedEvents event : fresh) {
      written.put(event, written.size());
      state.writeInt(event.filter);
      state.writeValue(Arrays.asList(event.values));
    }
  }

  static TaggedEvents restore(List<TaggedEvents> restored, StateReader state) {
    int known = state.readInt();
    TaggedEvents events = known < 0 ? NONE : restored.get(known);
    for (int left = state.readInt(); left > 0; left--) {
      events = events.with(state.readInt(), state.readList().toArray());
      restored.add(events);
    }
    return events;
  }
}
