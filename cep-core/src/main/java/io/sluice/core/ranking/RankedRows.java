package io.sluice.core.ranking;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.ranking.RankEntries.Entry;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one partition in the order of a {@link Ranking}, and the top that was last given.
 * After rows are added or removed, call {@link #rank}, {@link #giveRemovals} and {@link
 * #giveEntries}.
 */
final class RankedRows {
  /** Takes the rows of a change. */
  interface Changes {
    void give(Entry entry, long rank, boolean removal);
  }

  private final RankEntries entries;

  /** The latest top, and then the rows that have come since and may belong in it. */
  private final ArrayList<Entry> top = new ArrayList<>(1);

  private int topSize;

  /** The rows that would move up if others were removed; absent while there has been none. */
  private @Nullable NavigableSet<Entry> below;

  /** The top that was last given, if it has been ranked anew since. */
  private Entry @Nullable [] given;

  private boolean changed;

  RankedRows(RankEntries entries) {
    this.entries = entries;
  }

  /** Whether the top has to be found anew. */
  boolean isChanged() {
    return changed;
  }

  void add(Column[] input, int row) {
    if (!isBelowTop(input, row)) {
      top.add(entries.add(input, row));
      changed = true;
    } else if (entries.allowsRemovals()) {
      putBelow(entries.add(input, row));
    }
  }

  void remove(Column[] input, int row) {
    Entry entry = entries.remove(input, row);
    if (entry != null && entry.isBelowTop) {
      requireNonNull(below).remove(entry);
      entries.release(entry);
    } else {
      changed |= entry != null;
    }
  }

  private boolean isBelowTop(Column[] input, int row) {
    if (topSize == 0) {
      return false;
    }
    Entry last = top.get(topSize - 1);
    int order = entries.compare(input, row, last);
    Ranking ranking = entries.ranking;
    return order >= 0 && ranking.nextRank(topSize, last.newRank, order == 0) > ranking.limit();
  }

  private void putBelow(Entry entry) {
    if (below == null) {
      below = new TreeSet<>(entries);
    }
    entry.isBelowTop = true;
    below.add(entry);
  }

  /** Finds the top anew, if it may have changed. */
  void rank() {
    if (!changed) {
      return;
    }
    changed = false;
    if (given == null) {
      given = new Entry[topSize > 0 && top.get(0).givenRank > 0 ? topSize : 0];
      for (int place = 0; place < given.length; place++) {
        given[place] = top.get(place);
      }
    }
    sortNewRows();
    Entry last = null;
    int kept = 0;
    boolean full = false;
    for (int place = 0; place < top.size(); place++) {
      Entry entry = top.get(place);
      if (!entry.isRemoved && !full) {
        entry.newRank = entries.rankAfter(last, kept, entry);
        full = entry.newRank > entries.ranking.limit();
      }
      if (entry.isRemoved || full) {
        leaveTop(entry);
      } else {
        top.set(kept++, entry);
        last = entry;
      }
    }
    while (top.size() > kept) {
      top.remove(top.size() - 1);
    }
    if (!full) {
      moveUp(last);
    }
    topSize = top.size();
  }

  private void sortNewRows() {
    if (top.size() != topSize + 1) {
      top.sort(entries);
      return;
    }
    Entry entry = top.get(topSize);
    int place = topSize;
    for (; place > 0 && entries.compare(entry, top.get(place - 1)) < 0; place--) {
      top.set(place, top.get(place - 1));
    }
    top.set(place, entry);
  }

  private void leaveTop(Entry entry) {
    entry.newRank = 0;
    if (entries.allowsRemovals() && !entry.isRemoved) {
      putBelow(entry);
    } else if (entry.givenRank == 0) {
      entries.release(entry);
    }
  }

  private void moveUp(@Nullable Entry lastOfTop) {
    Entry last = lastOfTop;
    while (below != null && !below.isEmpty()) {
      long rank = entries.rankAfter(last, top.size(), below.first());
      if (rank > entries.ranking.limit()) {
        return;
      }
      last = requireNonNull(below.pollFirst());
      last.isBelowTop = false;
      last.newRank = rank;
      top.add(last);
    }
  }

  /** Gives the rows that have left the top, or with {@code ranksMatter} have moved in it. */
  void giveRemovals(boolean ranksMatter, Changes changes) {
    if (given == null) {
      return;
    }
    for (Entry entry : given) {
      if (ranksMatter ? entry.newRank != entry.givenRank : entry.newRank == 0) {
        changes.give(entry, entry.givenRank, true);
        entry.givenRank = 0;
        if (entry.newRank == 0 && !entry.isBelowTop) {
          entries.release(entry);
        }
      }
    }
  }

  /** Gives the rows of the top that are not in the result. */
  void giveEntries(Changes changes) {
    if (given == null) {
      return;
    }
    given = null;
    for (int place = 0; place < topSize; place++) {
      Entry entry = top.get(place);
      if (entry.givenRank == 0) {
        changes.give(entry, entry.newRank, false);
      }
      entry.givenRank = entry.newRank;
    }
  }

  int size() {
    return top.size() + (below == null ? 0 : below.size());
  }

  int topSize() {
    return topSize;
  }

  /** Frees its rows, after which it is of no use. */
  void forget() {
    all().forEach(entries::forget);
  }

  void write(StateWriter state) {
    state.writeValue(all().map(entries::box).toList());
  }

  void read(StateReader state) {
    state.readList().forEach(values -> add(entries.unbox((List<?>) requireNonNull(values)), 0));
    rank();
    giveEntries((entry, rank, removal) -> {});
  }

  private Stream<Entry> all() {
    return Stream.concat(top.stream(), below == null ? Stream.empty() : below.stream());
  }
}
