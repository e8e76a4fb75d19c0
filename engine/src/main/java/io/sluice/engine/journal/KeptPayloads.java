package io.sluice.engine.journal;

import com.google.common.collect.ImmutableSortedMap;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** What a journal keeps of the messages of some late or faulty rows, to show in their errors. */
record KeptPayloads(NavigableMap<Integer, String> byRow) implements IntFunction<@Nullable String> {
  private static final KeptPayloads NONE = new KeptPayloads(ImmutableSortedMap.of());

  /** None if they are not a journal's. */
  static KeptPayloads of(@Nullable IntFunction<@Nullable String> payloads) {
    return payloads instanceof KeptPayloads kept ? kept : NONE;
  }

  static KeptPayloads read(StateReader state) {
    if (state.isAtEnd()) {
      return NONE;
    }
    NavigableMap<Integer, String> byRow = new TreeMap<>();
    while (!state.isAtEnd()) {
      byRow.put(state.readInt(), state.readText());
    }
    return new KeptPayloads(byRow);
  }

  /** Nothing may follow them. */
  void write(StateWriter state) {
    byRow.forEach(
        (row, text) -> {
          state.writeInt(row);
          state.writeText(text);
        });
  }

  @Override
  public @Nullable String apply(int row) {
    return byRow.get(row);
  }

  /** Those of a range of rows, numbered from its first. */
  KeptPayloads in(int from, int to) {
    if (byRow.isEmpty()) {
      return this;
    }
    KeptPayloads part = new KeptPayloads(new TreeMap<>());
    copyTo(part, from, to, -from);
    return part;
  }

  void copyTo(KeptPayloads target, int from, int to, int shift) {
    byRow.subMap(from, to).forEach((row, text) -> target.byRow.put(row + shift, text));
  }

  long bytes() {
    return byRow.isEmpty()
        ? 0
        : byRow.values().stream().mapToLong(text -> 100L + text.length()).sum();
  }
}
