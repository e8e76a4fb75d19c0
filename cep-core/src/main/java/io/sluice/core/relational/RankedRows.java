package io.sluice.core.relational;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.ValueSizes;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The rows of one partition in the order of a {@link Ranking}, and the top that was last given. */
final class RankedRows {
  private static final long BYTES_PER_ROW = 96;

  /** A row, with its rank in the last top and in the one being made; 0 where it is outside. */
  private static final class Entry {
    final List<?> values;
    final long number;
    long givenRank;
    long newRank;

    Entry(List<?> values, long number) {
      this.values = values;
      this.number = number;
    }
  }

  /** Takes the rows of a change. */
  interface Changes {
    void give(List<?> values, long rank, boolean removal);
  }

  private final Ranking ranking;
  private final NavigableSet<Entry> entries;

  /** The same rows by their values; absent where none is ever removed, and only the top is kept. */
  private final @Nullable NavigableSet<Entry> byValues;

  private List<Entry> given = List.of();
  private List<Entry> top = List.of();
  private boolean changed;
  private long added;
  private long bytes;

  RankedRows(Ranking ranking, boolean removals) {
    this.ranking = ranking;
    entries = inOrder(ranking::compare);
    byValues = removals ? inOrder(Values::compare) : null;
  }

  private static NavigableSet<Entry> inOrder(Comparator<List<?>> order) {
    return new TreeSet<>(
        Comparator.<Entry, List<?>>comparing(entry -> entry.values, order)
            .thenComparingLong(entry -> entry.number));
  }

  void add(List<?> values) {
    boolean belowTop = isBelowTop(values);
    if (belowTop && byValues == null) {
      return;
    }
    Entry entry = new Entry(values, added++);
    entries.add(entry);
    if (byValues != null) {
      byValues.add(entry);
    }
    bytes += bytesOf(entry);
    changed |= !belowTop;
  }

  /** Of equal rows the last goes, which moves the fewest ranks. */
  void remove(List<?> values) {
    Entry entry = requireNonNull(byValues).floor(new Entry(values, Long.MAX_VALUE));
    if (entry != null && Values.equal(entry.values, values)) {
      byValues.remove(entry);
      entries.remove(entry);
      bytes -= bytesOf(entry);
      changed |= entry.givenRank > 0;
    }
  }

  private boolean isBelowTop(List<?> values) {
    if (top.isEmpty()) {
      return false;
    }
    Entry last = top.get(top.size() - 1);
    int order = ranking.compare(values, last.values);
    return order >= 0 && ranking.nextRank(top.size(), last.newRank, order == 0) > ranking.limit();
  }

  /** Finds the top anew, if it may have changed. */
  void rank() {
    if (!changed) {
      return;
    }
    changed = false;
    top.forEach(entry -> entry.newRank = 0);
    top = new ArrayList<>();
    Entry last = null;
    for (Entry entry : entries) {
      long rank =
          last == null
              ? 1
              : ranking.nextRank(
                  top.size(), last.newRank, ranking.compare(last.values, entry.values) == 0);
      if (rank > ranking.limit()) {
        break;
      }
      entry.newRank = rank;
      top.add(entry);
      last = entry;
    }
    while (byValues == null && entries.size() > top.size()) {
      bytes -= bytesOf(requireNonNull(entries.pollLast()));
    }
  }

  /** Gives the rows that have left the top, or with {@code ranksMatter} have moved in it. */
  void giveRemovals(boolean ranksMatter, Changes changes) {
    if (isGiven()) {
      return;
    }
    for (Entry entry : given) {
      if (ranksMatter ? entry.newRank != entry.givenRank : entry.newRank == 0) {
        changes.give(entry.values, entry.givenRank, true);
        entry.givenRank = 0;
      }
    }
  }

  /** Gives the rows of the top that are not in the result; call it after {@link #giveRemovals}. */
  void giveEntries(Changes changes) {
    if (isGiven()) {
      return;
    }
    for (Entry entry : top) {
      if (entry.givenRank == 0) {
        changes.give(entry.values, entry.newRank, false);
      }
      entry.givenRank = entry.newRank;
    }
    given = top;
  }

  @SuppressWarnings("ReferenceEquality") // Every ranking makes a new list.
  private boolean isGiven() {
    return given == top;
  }

  int size() {
    return entries.size();
  }

  int topSize() {
    return top.size();
  }

  long bytes() {
    return bytes;
  }

  void write(StateWriter state) {
    state.writeValue(entries.stream().map(entry -> entry.values).toList());
  }

  void read(StateReader state) {
    state.readList().forEach(values -> add((List<?>) requireNonNull(values)));
    rank();
    giveEntries((values, rank, removal) -> {});
  }

  private static long bytesOf(Entry entry) {
    return BYTES_PER_ROW + ValueSizes.estimate(entry.values);
  }

  /**
   * Writes a row into the output's next one, and its rank after it if the output has that column.
   */
  static void set(List<?> values, long rank, boolean withRank, OutputBuffer output) {
    int row = output.nextRow();
    for (int column = 0; column < values.size(); column++) {
      output.column(column).set(row, values.get(column));
    }
    if (withRank) {
      output.column(values.size()).setLong(row, rank);
    }
  }
}
