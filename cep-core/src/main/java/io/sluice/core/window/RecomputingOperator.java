package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LateMark;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.RowSelector;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.operator.Stateful;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets an operator that takes rows window by window follow corrections of those rows. Rows that
 * come in time go to the operator as usual, and to storage. Where any has left or come late, that
 * key's results in that window are made anew from storage: at once if the window has closed, and
 * otherwise as it closes.
 */
public final class RecomputingOperator implements Operator, Stateful, WindowTable.User {
  private static final long BYTES_PER_STALE_KEY = 64;

  /**
   * What is known of the operator.
   *
   * @param window each of its results has the last time of one of these, and depends on the rows in
   *     that alone
   * @param inputs the columns at each port
   * @param selects whether its results begin with rows of its one input, and a row that it has left
   *     out is never needed again. Only those that it has selected are then stored.
   */
  public record Shape(
      OperatorSpec spec,
      Window.Fixed window,
      List<List<Field>> inputs,
      List<Field> output,
      boolean selects) {}

  private final Shape shape;
  private final Grid grid;
  private final long reach;
  private final OperatorContext context;
  private final OutputBuffer buffer;
  private final Operator live;
  private final List<StoredEvents> inputs = new ArrayList<>();

  /** By window, the hashes of the keys whose results the operator has wrong. */
  private final NavigableMap<Long, Set<Long>> stale = new TreeMap<>();

  private final long[] ctis;

  /** For each port, the time from which all its rows are in storage. */
  private final long[] storedFrom;

  private @Nullable StoredEvents given;
  private @Nullable StoredBytes own;
  private long staleKeys;
  private long passed = Long.MIN_VALUE;

  /** A closed window is corrected until the CTI is {@code reach} past its end. */
  public RecomputingOperator(Shape shape, long reach, OperatorContext context, Receiver output) {
    this.shape = shape;
    this.reach = reach;
    this.context = context;
    grid = new Grid(shape.window);
    buffer = new OutputBuffer(shape.output, context, StoredEvents.recording(this::given, output));
    live = shape.spec.create(context, new LiveOutput());
    ctis = RowArrays.repeat(Long.MIN_VALUE, shape.inputs.size());
    storedFrom = ctis.clone();
  }

  @Override
  public Receiver input(int port) {
    Receiver operator = live.input(port);
    return new Receiver() {
      @Override
      public void accept(Batch batch) {
        Batch inTime = store(port, batch);
        if (inTime.size() > 0) {
          operator.accept(inTime);
        }
        if (!batch.endsMidUpdate()) {
          passOn(passed);
        }
      }

      @Override
      public void advance(long cti) {
        ctis[port] = Math.max(ctis[port], cti);
        if (storedFrom[port] == Long.MAX_VALUE && cti != Long.MIN_VALUE) {
          storedFrom[port] = cti;
        }
        operator.advance(cti);
        passOn(passed);
      }

      @Override
      public void finish() {
        operator.finish();
      }
    };
  }

  @Override
  public long deadline() {
    return Math.min(live.deadline(), stale.isEmpty() ? NO_DEADLINE : grid.end(stale.firstKey()));
  }

  @Override
  public long inputCtiFor(long outputCti) {
    return live.inputCtiFor(outputCti);
  }

  @Override
  public long stateBytes() {
    return live.stateBytes() + BYTES_PER_STALE_KEY * staleKeys;
  }

  @Override
  public byte[] snapshot(int shard) {
    return live.states().get(0).snapshot(shard);
  }

  @Override
  public void restore(int shard, int version, byte[] saved) {
    live.states().get(0).restore(shard, version, saved);
    // Unless its tables say more, the operator has rows that they lack.
    Arrays.fill(storedFrom, Long.MAX_VALUE);
  }

  @Override
  public void openTables(WindowTable.Opener opener) {
    Sharding sharding = shape.spec.sharding();
    List<Integer> resultKey = resultKey(sharding);
    inputs.clear();
    for (List<Field> fields : shape.inputs) {
      int port = inputs.size();
      inputs.add(
          new StoredEvents(
              opener,
              "input " + port,
              fields,
              resultKey.isEmpty() ? List.of() : sharding.keys().get(port)));
    }
    given = new StoredEvents(opener, "given", shape.output, resultKey);
    own = new StoredBytes(opener, "corrections");
    StateReader state = own.take(0, 0);
    if (state != null) {
      passed = state.readLong();
      Arrays.setAll(ctis, port -> state.readLong());
      Arrays.setAll(storedFrom, port -> state.readLong());
      while (!state.isAtEnd()) {
        markStale(state.readLong(), state.readLong());
      }
    }
  }

  @Override
  public void flush() {
    StateWriter state = new StateWriter();
    state.writeLong(passed);
    Arrays.stream(ctis).forEach(state::writeLong);
    Arrays.stream(storedFrom).forEach(state::writeLong);
    stale.forEach(
        (window, hashes) ->
            hashes.forEach(
                hash -> {
                  state.writeLong(window);
                  state.writeLong(hash);
                }));
    requireNonNull(own).replace(state);
  }

  /** The columns of the results that repeat the operator's key; none unless all of it is there. */
  private List<Integer> resultKey(Sharding sharding) {
    if (sharding.kind() != Sharding.Kind.BY_KEY) {
      return List.of();
    }
    List<Integer> origins =
        sharding.originsOf(IntStream.range(0, shape.output.size()).boxed().toList());
    List<Integer> key = sharding.keys().get(0).stream().map(origins::indexOf).toList();
    return key.contains(-1) ? List.of() : key;
  }

  private StoredEvents given() {
    return requireNonNull(given);
  }

  /** Gives the rows that the operator can take. */
  private Batch store(int port, Batch batch) {
    Column[] rows = inputs.get(port).rowsOf(batch);
    Batch marked = batch.behind(ctis[port]);
    return batch
        .filter(
            row -> {
              if (marked.isRemoval(row) || marked.isLate(row)) {
                amend(port, marked, rows, row);
                return false;
              }
              return shape.selects || inputs.get(port).change(rows, row, false);
            })
        .withRemovals(null)
        .withEndsMidUpdate(false);
  }

  private void amend(int port, Batch batch, Column[] rows, int row) {
    long first = grid.firstEndingAfter(batch.starts()[row]);
    long last = grid.lastStartingBy(batch.starts()[row]);
    long from = Math.max(first, firstInReach());
    if (from > first && first <= last && batch.isLate(row) && !batch.isRemoval(row)) {
      context.late(batch, row, shape.inputs.get(port));
    }
    if (from <= last && inputs.get(port).change(rows, row, batch.isRemoval(row))) {
      for (long window = from; window <= last; window++) {
        markStale(window, StoredEvents.hash(rows, row));
      }
    }
  }

  private long firstInReach() {
    long stored = Arrays.stream(storedFrom).max().orElseThrow();
    if (stored == Long.MAX_VALUE) {
      return Long.MAX_VALUE;
    }
    return Math.max(
        stored == Long.MIN_VALUE ? Long.MIN_VALUE : grid.lastStartingBy(stored - 1) + 1,
        passed == Long.MIN_VALUE ? Long.MIN_VALUE : grid.firstEndingAfter(passed - reach));
  }

  private void markStale(long window, long hash) {
    staleKeys += stale.computeIfAbsent(window, unused -> new LinkedHashSet<>()).add(hash) ? 1 : 0;
  }

  private void passOn(long cti) {
    recomputeBy(cti);
    buffer.advance(cti);
    if (cti > passed) {
      passed = cti;
      long unneeded = grid.start(grid.firstEndingAfter(cti - reach)) - 1;
      inputs.forEach(input -> input.dropThrough(unneeded));
      given().dropThrough(unneeded);
      Arrays.setAll(storedFrom, port -> Math.max(storedFrom[port], unneeded + 1));
    }
  }

  /** Puts right the stale windows that end at or before a time. */
  private void recomputeBy(long time) {
    while (!stale.isEmpty() && grid.end(stale.firstKey()) <= time) {
      Map.Entry<Long, Set<Long>> due = stale.pollFirstEntry();
      staleKeys -= due.getValue().size();
      Correction correction = new Correction();
      // What it has given must be in storage.
      buffer.advance(passed);
      for (long hash : grid.exists(due.getKey()) ? due.getValue() : Set.<Long>of()) {
        recompute(due.getKey(), hash, correction);
        context.checkAlive();
      }
      buffer.markLate(new LateMark(passed));
      correction.giveTo(buffer);
    }
  }

  private void recompute(long window, long hash, Correction correction) {
    long time = grid.end(window) - 1;
    Batch before = given().find(hash, time, time + 1);
    for (int row = 0; row < before.size(); row++) {
      correction.given(time, before.rows().box(row, shape.output));
    }
    Operator fresh =
        shape.spec.create(
            context,
            Receiver.untimed(
                results -> {
                  storeSelected(results);
                  for (int row = 0; row < results.size(); row++) {
                    if (results.starts()[row] == time) {
                      correction.wanted(time, results.rows().box(row, shape.output));
                    }
                  }
                },
                () -> {}));
    for (int port = 0; port < inputs.size(); port++) {
      Batch rows = inputs.get(port).find(hash, grid.start(window), time + 1);
      if (shape.selects) {
        inputs.get(port).changeAll(rows, true);
      }
      if (rows.size() > 0) {
        fresh.input(port).accept(rows);
      }
    }
    for (int port = 0; port < inputs.size(); port++) {
      fresh.input(port).finish();
    }
  }

  private void storeSelected(Batch results) {
    if (shape.selects) {
      List<Column> columns = results.rows().columns().subList(0, shape.inputs.get(0).size());
      inputs.get(0).changeAll(results.withRows(new Rows(results.size(), columns)), false);
    }
  }

  /** Holds back the results of stale keys. */
  private final class LiveOutput implements Receiver {
    private final RowSelector selector = new RowSelector();

    @Override
    public void accept(Batch batch) {
      storeSelected(batch);
      Batch right = batch;
      if (!stale.isEmpty()) {
        Column[] rows = given().rowsOf(batch);
        right =
            selector.filter(
                batch,
                row ->
                    !stale
                        .getOrDefault(grid.firstEndingAfter(batch.starts()[row]), Set.of())
                        .contains(StoredEvents.hash(rows, row)));
      }
      if (right.size() > 0) {
        buffer.give(right.withEndsMidUpdate(false));
      }
    }

    @Override
    public void advance(long cti) {
      passOn(Math.max(cti, passed));
    }

    @Override
    public void finish() {
      recomputeBy(Long.MAX_VALUE);
      buffer.finish();
    }
  }
}
