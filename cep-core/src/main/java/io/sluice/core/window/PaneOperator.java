package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates points in fixed windows. A pane is a stretch of time whose events are all in the same
 * windows. An event is added to its pane's table alone, and a pane joins the others when its first
 * window closes. A late event whose first window has closed goes to a pane of its own, which is
 * only in the open ones.
 */
final class PaneOperator extends WindowOperator implements WindowTable.User {
  private static final long BYTES_PER_PANE = 600;
  private static final int MOST_GROUPS_EXPECTED = 1 << 14;

  private record Pane(long from, long to, long firstWindow, long lastWindow, GroupTable groups) {}

  private final WindowAggregateSpec spec;
  private final Grid grid;
  private final OperatorContext context;
  private final NavigableMap<Long, Pane> filling = new TreeMap<>();

  /** The panes of such late events, by their first window and then by their last. */
  private final NavigableMap<Long, NavigableMap<Long, GroupTable>> reopened = new TreeMap<>();

  private final JoinedPanes joined;
  private final @Nullable PaneCorrections corrections;
  private int[] scratch = new int[0];
  private long fillingBytes;

  /** As many as the pane that closed last had. */
  private int expectedGroups;

  /** The next window to close, while any panes are joined. */
  private long nextWindow = Long.MIN_VALUE;

  PaneOperator(
      WindowAggregateSpec spec,
      Grid grid,
      JoinedPanes joined,
      @Nullable PaneCorrections corrections,
      OperatorContext context,
      Receiver output) {
    super(
        spec,
        spec.takesAtOnce() ? Release.AT_ONCE : Release.REACHED,
        context,
        corrections == null ? output : corrections.before(output));
    this.spec = spec;
    this.grid = grid;
    this.context = context;
    this.joined = joined;
    this.corrections = corrections;
  }

  @Override
  public void openTables(WindowTable.Opener opener) {
    if (corrections != null) {
      corrections.openTables(opener, cti());
    }
  }

  @Override
  public void flush() {
    if (corrections != null) {
      corrections.flush();
    }
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Column[] key = Keys.columns(batch.rows(), spec.keys());
    long[] starts = batch.starts();
    if (scratch.length < to - from) {
      scratch = new int[to - from];
    }
    boolean anyLate = batch.late() != null;
    int row = from;
    while (row < to) {
      int first = row++;
      if (!isVisible(input, first)) {
        continue;
      }
      if (batch.isLate(first)
          && grid.end(grid.firstEndingAfter(starts[first])) <= batch.dueAt(first)) {
        takeLate(batch, key, input, first);
        continue;
      }
      Pane pane = paneAt(starts[first]);
      if (pane != null) {
        long closesAt = grid.end(pane.firstWindow);
        while (row < to
            && starts[row] >= pane.from
            && starts[row] < pane.to
            && isVisible(input, row)
            && (!anyLate || batch.dueAt(row) < closesAt)) {
          row++;
        }
        fill(pane.groups, key, input, starts, first, row);
      }
    }
  }

  private void fill(
      GroupTable groups, Column[] key, Column[] input, long[] starts, int from, int to) {
    fillingBytes -= groups.bytes();
    groups.add(key, input, starts, from, to, scratch);
    fillingBytes += groups.bytes();
  }

  /** For an event whose first window has closed. */
  private void takeLate(Batch batch, Column[] key, Column[] input, int row) {
    long start = batch.starts()[row];
    long last = grid.lastStartingBy(start);
    if (grid.firstEndingAfter(start) > last) {
      return;
    }
    if (corrections != null) {
      catchUp(batch.dueAt(row));
    }
    if (corrections == null || !corrections.correct(batch, key, input, row, buffer)) {
      lose(batch, row);
    }
    long open = grid.firstEndingAfter(batch.dueAt(row));
    if (open <= last) {
      fill(reopened(open, last), key, input, batch.starts(), row, row + 1);
    }
  }

  private GroupTable reopened(long firstWindow, long lastWindow) {
    return reopened
        .computeIfAbsent(firstWindow, unused -> new TreeMap<>())
        .computeIfAbsent(
            lastWindow,
            unused -> {
              GroupTable groups = new GroupTable(spec, context);
              fillingBytes += BYTES_PER_PANE;
              return groups;
            });
  }

  /** Absent for a time between windows. */
  private @Nullable Pane paneAt(long time) {
    Map.Entry<Long, Pane> before = filling.floorEntry(time);
    if (before != null && time < before.getValue().to) {
      return before.getValue();
    }
    long first = grid.firstEndingAfter(time);
    long last = grid.lastStartingBy(time);
    if (first > last) {
      return null;
    }
    long from = grid.paneStart(time);
    Pane pane = new Pane(from, grid.paneEnd(time), first, last, new GroupTable(spec, context));
    // Only the one pane that follows, so that many small ones cannot hold much that is not counted.
    pane.groups.reserve(expectedGroups);
    expectedGroups = 0;
    filling.put(from, pane);
    return pane;
  }

  @Override
  protected void catchUp(long time) {
    while (hasEvents() && ownDeadline() <= time) {
      long window = dueWindow();
      NavigableMap<Long, GroupTable> late = reopened.remove(window);
      if (late != null) {
        late.forEach(
            (lastWindow, groups) -> {
              fillingBytes -= BYTES_PER_PANE + groups.bytes();
              joined.add(groups, lastWindow);
            });
      }
      while (!filling.isEmpty() && filling.firstEntry().getValue().firstWindow <= window) {
        Pane pane = filling.pollFirstEntry().getValue();
        fillingBytes -= pane.groups.bytes();
        expectedGroups = Math.min(pane.groups.keys.size(), MOST_GROUPS_EXPECTED);
        if (corrections != null) {
          corrections.close(pane.from, pane.groups);
        }
        joined.add(pane.groups, pane.lastWindow);
      }
      if (grid.exists(window)) {
        results.begin(grid.start(window), grid.end(window));
        joined.give(results);
      }
      joined.dropThrough(window);
      nextWindow = window + 1;
    }
  }

  private boolean hasEvents() {
    return !joined.isEmpty() || !filling.isEmpty() || !reopened.isEmpty();
  }

  private long dueWindow() {
    if (!joined.isEmpty()) {
      return nextWindow;
    }
    return Math.min(
        filling.isEmpty() ? Long.MAX_VALUE : filling.firstEntry().getValue().firstWindow,
        reopened.isEmpty() ? Long.MAX_VALUE : reopened.firstKey());
  }

  @Override
  protected long ownDeadline() {
    return hasEvents() ? grid.end(dueWindow()) : NO_DEADLINE;
  }

  @Override
  protected long ownBytes() {
    return BYTES_PER_PANE * filling.size() + fillingBytes + joined.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    state.writeLong(nextWindow);
    joined.write(shard, state);
    state.writeInt(filling.size());
    for (Pane pane : filling.values()) {
      state.writeLong(pane.from);
      pane.groups.write(shard, state);
    }
    reopened.forEach(
        (firstWindow, panes) ->
            panes.forEach(
                (lastWindow, groups) -> {
                  state.writeLong(firstWindow);
                  state.writeLong(lastWindow);
                  groups.write(shard, state);
                }));
  }

  @Override
  protected void read(StateReader state) {
    nextWindow = Math.max(nextWindow, state.readLong());
    joined.read(state);
    for (int left = state.readInt(); left > 0; left--) {
      read(requireNonNull(paneAt(state.readLong())).groups, state);
    }
    while (!state.isAtEnd()) {
      read(reopened(state.readLong(), state.readLong()), state);
    }
  }

  private void read(GroupTable groups, StateReader state) {
    fillingBytes -= groups.bytes();
    groups.read(state);
    fillingBytes += groups.bytes();
  }
}
