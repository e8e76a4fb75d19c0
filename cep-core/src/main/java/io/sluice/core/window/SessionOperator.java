package io.sluice.core.window;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.Timers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Runs a {@link Window.Session}. Events come in order, so a partition has one session at a time and
 * none ever merge. A session's timer is set again when it fires too early, not at every event.
 */
final class SessionOperator extends WindowOperator {
  private static final long BYTES_PER_SESSION = 5 * Long.BYTES;

  private final Window.Session window;
  private final List<Integer> shardColumns;
  private final KeyTable sessions;
  private final SessionContent content;
  private final SlotLongs firstStarts = new SlotLongs();
  private final SlotLongs lastStarts = new SlotLongs();
  private final Timers timers = new Timers();

  SessionOperator(
      WindowSpec spec, Window.Session window, OperatorContext context, Receiver output) {
    super(spec, Release.REACHED, context, output);
    this.window = window;
    shardColumns = spec.shardColumns();
    sessions = new KeyTable(Keys.fields(spec.input(), window.partition()));
    content =
        spec instanceof WindowAggregateSpec aggregate && shardColumns.equals(window.partition())
            ? new SessionGroups(aggregate, context)
            : new SessionRows(spec, context);
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Column[] partition = Keys.columns(batch.rows(), window.partition());
    for (int row = from; row < to; row++) {
      if (batch.isEndEdge(row)) {
        continue;
      }
      long start = batch.starts()[row];
      catchUp(start);
      int known = sessions.size();
      int session = sessions.add(partition, row);
      if (sessions.size() > known) {
        open(session, start, start);
      }
      lastStarts.set(session, start);
      if (isVisible(input, row)) {
        content.add(session, input, row);
      }
    }
  }

  private void open(int session, long firstStart, long lastStart) {
    firstStarts.set(session, firstStart);
    lastStarts.set(session, lastStart);
    timers.add(due(session), session);
  }

  /**
   * Twice the session's end, plus 1 if the CTI must pass that end and not only reach it. So timers
   * fire in the order of the ends.
   */
  private long due(int session) {
    long first = firstStarts.get(session);
    long end = lastStarts.get(session) + window.gap();
    return end - first < window.longest() ? 2 * end + 1 : 2 * (first + window.longest());
  }

  @Override
  protected void catchUp(long time) {
    while (sessions.size() > 0 && ownDeadline() <= time) {
      long due = timers.earliest();
      Map<Long, List<Integer>> closingByStart = new TreeMap<>();
      while (timers.isDue(due)) {
        int session = timers.poll();
        if (due(session) > due) {
          timers.add(due(session), session);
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
            closing.forEach(sessions::remove);
          });
    }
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
    return sessions.size() == 0 ? NO_DEADLINE : (timers.earliest() + 1) >> 1;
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
    int[] saved = sessions.slots(session -> Keys.shard(shardKey, session) == shard);
    state.writeInt(saved.length);
    for (int session : saved) {
      state.writeValue(sessions.box(session));
      state.writeLong(firstStarts.get(session));
      state.writeLong(lastStarts.get(session));
      content.write(session, state);
    }
  }

  @Override
  protected void read(StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      int session = sessions.add(state.readList());
      open(session, state.readLong(), state.readLong());
      content.read(session, state);
    }
  }
}
