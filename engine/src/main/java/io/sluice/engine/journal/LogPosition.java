package io.sluice.engine.journal;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/**
 * A position in a journal: what follows is in the entries after {@code after}, from the event
 * {@code event} on.
 */
public record LogPosition(long after, long event) {
  public static LogPosition behind(Entry entry) {
    return new LogPosition(entry.number(), entry.endEvent());
  }

  public static LogPosition read(StateReader state) {
    return new LogPosition(state.readLong(), state.readLong());
  }

  public void write(StateWriter state) {
    state.writeLong(after);
    state.writeLong(event);
  }
}
