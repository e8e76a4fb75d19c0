package io.sluice.core.eventpattern;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Gives events and timers to the subexpressions of one {@link PatternInstance} at a time. */
final class EventMatcher implements PartialMatches {
  private static final long BYTES_PER_INSTANCE = 320;
  private static final int STEPS_BETWEEN_CHECKS = 1 << 14;

  /** What the subexpressions of all instances hold. */
  long bytes;

  /** Differs for each jump in time, and for each event. */
  long jump;

  /** The next {@link Subexpression#turn}. */
  private long turns;

  private boolean inputEnded;
  private long now;
  private @Nullable PatternInstance[] instances = {};

  private final EventPatternSpec spec;
  private final OperatorContext context;
  private final OutputBuffer buffer;
  private final EventPatternSpec.EventFilter[] filters;
  private final int[] order;
  private final int[][] kept;
  private final DataType[] types;
  private final EventPatternSpec.TagValue[] results;
  private final int queueCount;
  private final long limit;
  private final IntPredicate isOneKey;
  private final @Nullable TagEvaluation[] conditions;
  private final Map<Integer, TagEvaluation> distinctKeys = new HashMap<>();
  private final List<Subexpression> takers = new ArrayList<>();
  private PatternInstance instance = new PatternInstance(0, 0);
  private boolean inTimer;
  private int steps;

  EventMatcher(
      EventPatternSpec spec, OperatorContext context, OutputBuffer buffer, IntPredicate isOneKey) {
    this.isOneKey = isOneKey;
    this.spec = spec;
    this.context = context;
    this.buffer = buffer;
    filters = spec.filters().toArray(EventPatternSpec.EventFilter[]::new);
    order = spec.pattern().filterOrder();
    types = spec.input().stream().map(Field::type).toArray(DataType[]::new);
    results = spec.results().toArray(EventPatternSpec.TagValue[]::new);
    queueCount = filters.length + spec.pattern().timerCount();
    limit = context.maxPartialMatches();
    kept = new int[filters.length][];
    conditions = new TagEvaluation[filters.length];
    for (int filter = 0; filter < filters.length; filter++) {
      kept[filter] = filters[filter].kept().stream().mapToInt(Integer::intValue).toArray();
      EventPatternSpec.TagFormula condition = filters[filter].condition();
      conditions[filter] = condition == null ? null : new TagEvaluation(condition, context);
    }
    spec.distinctKeys()
        .forEach((number, keys) -> distinctKeys.put(number, new TagEvaluation(keys, context)));
  }

  @Override
  public void start(int slot, long time) {
    now = time;
    open(slot).start(this);
  }

  private Subexpression open(int slot) {
    if (slot >= instances.length) {
      instances = Arrays.copyOf(instances, SlotPool.capacityFor(slot));
    }
    instance = new PatternInstance(slot, queueCount);
    instances[slot] = instance;
    bytes += BYTES_PER_INSTANCE;
    Subexpression root = Subexpression.of(spec.pattern(), TaggedEvents.NONE);
    instance.root = root;
    return root;
  }

  private PatternInstance at(int slot) {
    return requireNonNull(instances[slot]);
  }

  @Override
  public boolean isIdle(int slot) {
    return at(slot).waiting == 1;
  }

  @Override
  public void beginJump(boolean ended) {
    jump++;
    inputEnded = ended;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public void discard(int slot) {
    instance = at(slot);
    requireNonNull(instance.root).end(this);
    instances[slot] = null;
    bytes -= BYTES_PER_INSTANCE;
  }

  /**
   * The takers are found first, as a subexpression that an event starts does not get that event.
   */
  @Override
  public void take(int slot, Column[] input, int row, long time) {
    instance = at(slot);
    now = time;
    inTimer = false;
    buffer.beginUpdate();
    for (int filter : order) {
      if (filters[filter].isPassedBy(input, row)) {
        findTakers(filter, input, row);
      }
    }
    int boxed = -1;
    @Nullable Object[] values = null;
    for (int i = 0; i < takers.size(); i++) {
      Subexpression taker = takers.get(i);
      int filter = taker.pattern.number();
      TaggedEvents events = taker.beginning;
      if (kept[filter].length > 0) {
        if (values == null || filter != boxed) {
          boxed = filter;
          values = new Object[kept[filter].length];
          for (int column = 0; column < values.length; column++) {
            values[column] = input[kept[filter][column]].box(row, types[kept[filter][column]]);
          }
        }
        events = events.with(filter, values);
      }
      taker.match(this, events, !taker.isRestarted());
    }
    takers.clear();
  }

  private void findTakers(int filter, Column[] input, int row) {
    List<Integer> keys = filters[filter].keys();
    WaitQueue queue = instance.queues[filter];
    if (!keys.isEmpty()) {
      @Nullable Object[] key = new Object[keys.size() + 1];
      for (int i = 0; i < keys.size(); i++) {
        key[i] = input[keys.get(i)].box(row, types[keys.get(i)]);
      }
      ValueKey found = keyOf(filter, key);
      queue = found == null ? null : instance.find(found);
    }
    TagEvaluation condition = conditions[filter];
    for (Subexpression next = queue == null ? null : queue.first;
        next != null;
        next = next.behind) {
      step();
      if (condition == null || condition.run(next.beginning, input, row)) {
        takers.add(next);
      }
    }
  }

  /** The last place is for the filter's number. Null if the values can equal nothing. */
  private static @Nullable ValueKey keyOf(int filter, @Nullable Object[] values) {
    values[values.length - 1] = (long) filter;
    for (Object value : values) {
      if (value == null || Values.hasNan(value)) {
        return null;
      }
    }
    return new ValueKey(Arrays.asList(values));
  }

  @Override
  public long nextDue(int slot) {
    Subexpression timer = at(slot).nextTimer(filters.length);
    return timer == null ? Operator.NO_DEADLINE : timer.due;
  }

  @Override
  public long nextTurn(int slot) {
    return requireNonNull(at(slot).nextTimer(filters.length)).turn;
  }

  @Override
  public void fireNext(int slot) {
    instance = at(slot);
    Subexpression timer = requireNonNull(instance.nextTimer(filters.length));
    inTimer = true;
    now = timer.due;
    buffer.beginUpdate();
    step();
    stopWaiting(timer);
    timer.onTimer(this);
  }

  long now() {
    return now;
  }

  long after(long millis) {
    return plus(now, millis);
  }

  /** The sum, or {@link Operator#NO_DEADLINE} if that is too large. */
  static long plus(long time, long millis) {
    return millis == EventPattern.UNBOUNDED || time > Long.MAX_VALUE - millis
        ? Operator.NO_DEADLINE
        : time + millis;
  }

  void awaitEvent(Subexpression waiter) {
    waiter.turn = turns++;
    enqueue(waiter);
    if (requireNonNull(waiter.queue).size > limit
        && !waiter.queue.equals(unmatched(waiter))
        && isOneKey.test(instance.slot)) {
      throw filters[waiter.pattern.number()].overLimit(limit);
    }
  }

  /** Where those wait whose key is NULL. They are of no one key, so only memory limits them. */
  private @Nullable WaitQueue unmatched(Subexpression waiter) {
    int filter = waiter.pattern.number();
    return filters[filter].keys().isEmpty() ? null : instance.queues[filter];
  }

  void setTimer(Subexpression timer) {
    timer.turn = turns++;
    timer.due = after(timer.pattern.millis());
    enqueue(timer);
  }

  private void enqueue(Subexpression waiter) {
    int number = waiter.pattern.number();
    boolean isFilter = waiter.pattern.kind() == EventPattern.Kind.FILTER;
    WaitQueue queue = instance.queues[isFilter ? number : filters.length + number];
    if (isFilter && !filters[number].wanted().isEmpty()) {
      List<EventPatternSpec.TagValue> wanted = filters[number].wanted();
      @Nullable Object[] values = new Object[wanted.size() + 1];
      for (int i = 0; i < wanted.size(); i++) {
        values[i] = waiter.beginning.read(wanted.get(i));
      }
      ValueKey key = keyOf(number, values);
      queue = key == null ? queue : instance.open(key);
    }
    queue.add(waiter);
    instance.waiting++;
  }

  void stopWaiting(Subexpression waiter) {
    if (waiter.queue != null) {
      instance.remove(waiter.queue, waiter);
    }
  }

  /** Whether an operator may start its operand again, for so many times in this jump. */
  boolean admitsRestart(long restarts, boolean endless) {
    if (inputEnded && endless) {
      return false;
    }
    if (inTimer && restarts > context.maxWindowsPerEvent()) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          ("One jump in time would repeat a timer of the pattern more than %d times"
               + " (--max-windows-per-event); give it a longer period, or end it with timer:within")
              .formatted(context.maxWindowsPerEvent()));
    }
    return true;
  }

  @Nullable ValueKey distinctKey(EventPattern every, TaggedEvents events) {
    return requireNonNull(distinctKeys.get(every.number())).key(events);
  }

  /** Called in each loop that one event can make long. */
  void step() {
    if (++steps == STEPS_BETWEEN_CHECKS) {
      steps = 0;
      context.checkAlive();
    }
  }

  void give(TaggedEvents events) {
    int row = buffer.nextRow();
    for (int column = 0; column < results.length; column++) {
      buffer.column(column).set(row, events.read(results[column]));
    }
    buffer.commit(now);
  }

  @Override
  public void write(int slot, StateWriter state) {
    Subexpression root = requireNonNull(at(slot).root);
    state.writeBoolean(root.ended);
    if (!root.ended) {
      write(root, new IdentityHashMap<>(), state);
    }
  }

  private static void write(
      Subexpression part, IdentityHashMap<TaggedEvents, Integer> written, StateWriter state) {
    state.writeBoolean(part.queue != null);
    if (part.queue != null) {
      state.writeLong(part.turn);
      state.writeLong(part.due);
    }
    List<Subexpression> children = part.children();
    state.writeInt(children.size());
    for (Subexpression child : children) {
      state.writeInt(child.place);
      child.beginning.write(written, state);
      write(child, written, state);
    }
    part.write(written, state);
  }

  @Override
  public void read(int slot, StateReader state) {
    Subexpression root = open(slot);
    root.ended = state.readBoolean();
    if (!root.ended) {
      List<Subexpression> waiters = new ArrayList<>();
      read(root, waiters, new ArrayList<>(), state);
      waiters.sort(Comparator.comparingLong(waiter -> waiter.turn));
      waiters.forEach(this::enqueue);
    }
  }

  private void read(
      Subexpression part,
      List<Subexpression> waiters,
      List<TaggedEvents> restored,
      StateReader state) {
    if (state.readBoolean()) {
      part.turn = state.readLong();
      part.due = state.readLong();
      turns = Math.max(turns, part.turn + 1);
      waiters.add(part);
    }
    for (int left = state.readInt(); left > 0; left--) {
      read(
          part.addChild(this, state.readInt(), TaggedEvents.restore(restored, state)),
          waiters,
          restored,
          state);
    }
    part.read(this, restored, state);
  }
}
