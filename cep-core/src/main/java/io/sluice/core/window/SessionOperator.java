package io.sluice.core.window;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.Timers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Runs a {@link Window.Session}. Events come in order, so a partition has one session at a time and
 * none ever merge. A session's timer is set again when it fires too early, not at every event.
 *
 * <p>A late event may join its partition's session or begin one, unless it belongs to one that has
 * been given. So a partition is remembered for one more gap after its session.
 */
final class SessionOperator extends WindowOperator {
  private static final long BYTES_PER_SESSION = 6 * Long.BYTES;

  private final Window.Session window;
  private final List<Integer> shardColumns;
  private final KeyTable sessions;
  private final SessionContent content;
  private final SlotLongs firstStarts = new SlotLongs();
  private final SlotLongs lastStarts = new SlotLongs();

  /** For each partition, a time from which on no event is in a session that has been given. */
  private final SlotLongs floors = new SlotLongs();

  private final BitSet open = new BitSet();
  private final Timers timers = new Timers();

  /** How long a session of one event is open at most. */
  private final long loneLength;

  SessionOperator(
      WindowSpec spec, Window.Session window, OperatorContext context, Receiver output) {
    super(spec, Release.REACHED, context, output);
    this.window = window;
    loneLength = Math.min(window.gap(), window.greatestLength());
    shardColumns = spec.shardColumns();
    sessions = new KeyTable(Keys.fields(spec.input(), window.partition()));
    content = SessionContent.of(spec, context);
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Column[] partition = Keys.columns(batch.rows(), window.partition());
    for (int row = from; row < to; row++) {
      if (batch.isEndEdge(row)) {
        continue;
      }
      long start = batch.starts()[row];
      long time = batch.dueAt(row);
      catchUp(time);
      if (batch.isLate(row) && !isInTime(sessions.find(partition, row), start, time)) {
        lose(batch, row);
        continue;
      }
      int known = sessions.size();
      int session = sessions.add(partition, row);
      if (sessions.size() > known) {
        floors.set(session, time - loneLength);
        open(session, start, start);
        timers.add(due(session), session);
      } else if (open.get(session)) {
        open(
            session,
            Math.min(start, firstStarts.get(session)),
            Math.max(start, lastStarts.get(session)));
      } else {
        open(session, start, start);
      }
      if (isVisible(input, row)) {
        content.add(session, input, batch.starts(), row);
      }
    }
  }

  /** Whether a late event's session is still open at the CTI that it met. */
  private boolean isInTime(int session, long start, long cti) {
    if (session != SlotPool.NONE && start < floors.get(session)) {
      return false;
    }
    if (session == SlotPool.NONE || !open.get(session)) {
      return due(start, start) > 2 * cti;
    }
    long first = firstStarts.get(session);
    return start >= first
        || (start + window.gap() >= first
            && (lastStarts.get(session) + window.gap() < window.cut(start)
                || (window.cut(start) == window.cut(first))));
  }

  private void open(int session, long firstStart, long lastStart) {
    firstStarts.set(session, firstStart);
    lastStarts.set(session, lastStart);
    open.set(session);
  }

  /** When its session closes, or else when the partition is forgotten. */
  private long due(int session) {
    return open.get(session)
        ? due(firstStarts.get(session), lastStarts.get(session))
        : 2 * (floors.get(session) + loneLength);
  }

  /**
   * Twice the session's end, plus 1 if the CTI must pass that end and not only reach it. So timers
   * fire in the order of the ends.
   */
  private long due(long first, long last) {
    long end = last + window.gap();
    return end < window.cut(first) ? 2 * end + 1 : 2 * window.cut(first);
  }

  @Override
  protected void catchUp(long time) {
    while (sessions.size() > 0 && nextTimer() <= time) {
      long due = timers.earliest();
      Map<Long, List<Integer>> closingByStart = new TreeMap<>();
      while (timers.isDue(due)) {
        int session = timers.poll();
        if (due(session) > due) {
          timers.add(due(session), session);
        } else if (!open.get(session)) {
          sessions.remove(session);
        } else {
          closingByStart
              .computeIfAbsent(firstStarts.get(session), unused -> new ArrayList<>())
              .add(session);
        }
      }
      closingByStart.forEach(
          (start, closing) -> {
            results.begin(start, due >> 1);
            content.close(closing, results);
            closing.forEach(session -> remember(session, (due + 1) >> 1));
          });
    }
  }

  private void remember(int session, long floor) {
    open.clear(session);
    floors.set(session, floor);
    timers.add(due(session), session);
  }

  private long nextTimer() {
    return (timers.earliest() + 1) >> 1;
  }

  @Override
  protected long outputCti() {
    return cti() - 1;
  }

  @Override
  public long inputCtiFor(long outputCti) {
    return outputCti == NO_DEADLINE ? NO_DEADLINE : outputCti + 1;
  }

  @Override
  protected long ownDeadline() {
    return open.isEmpty() ? NO_DEADLINE : nextTimer();
  }

  @Override
  protected long ownBytes() {
    return sessions.bytes() + BYTES_PER_SESSION * sessions.size() + content.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    Column[] shardKey =
        shardColumns.stream()
            .map(column -> sessions.columns()[window.partition().indexOf(column)])
            .toArray(Column[]::new);
    int[] known = sessions.slots(session -> Keys.shard(shardKey, session) == shard);
    int[] saved = Arrays.stream(known).filter(open::get).toArray();
    state.writeInt(saved.length);
    for (int session : saved) {
      state.writeValue(sessions.box(session));
      state.writeLong(firstStarts.get(session));
      state.writeLong(lastStarts.get(session));
      content.write(session, state);
    }
    for (int session : known) {
      state.writeValue(sessions.box(session));
      state.writeLong(floors.get(session));
    }
  }

  @Override
  protected void read(StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      int session = sessions.add(state.readList());
      open(session, state.readLong(), state.readLong());
      floors.set(session, firstStarts.get(session));
      timers.add(due(session), session);
      content.read(session, state);
    }
    while (!state.isAtEnd()) {
      int session = sessions.add(state.readList());
      if (open.get(session)) {
        floors.set(session, state.readLong());
      } else {
        remember(session, state.readLong());
      }
    }
  }
}
