package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.aggregate.GroupAggregates;
import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.RepeatFilter;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lets a late event replace its rows in the closed windows of a {@link PaneOperator}. */
final class PaneCorrections {
  /** The events of one key in one pane. */
  private record Part(long firstWindow, long lastWindow, GroupTable groups, int group) {}

  private final WindowAggregateSpec spec;
  private final Grid grid;
  private final long reach;
  private final RepeatFilter errors;
  private final List<Field> results;
  private final RollingAggregates rolling;

  private @Nullable ClosedPanes panes;
  private @Nullable StoredBytes own;

  /** Only for aggregates that may give another result when their parts are merged again. */
  private @Nullable StoredEvents given;

  /**
   * No earlier window can be corrected, as not all its panes are kept, however far it reaches now.
   */
  private long firstWhole = Long.MIN_VALUE;

  PaneCorrections(WindowAggregateSpec spec, Grid grid, long reach, OperatorContext context) {
    this.spec = spec;
    this.grid = grid;
    this.reach = reach;
    errors = new RepeatFilter(context);
    results = spec.calls().stream().map(call -> call.resultField(spec.input())).toList();
    rolling =
        new RollingAggregates(
            spec.calls(), spec.input(), RollingAggregates.Leaving.OLDEST_FIRST, errors);
  }

  /** Where the operator is to give its rows. */
  Receiver before(Receiver output) {
    return keepsRows() ? StoredEvents.recording(() -> requireNonNull(given), output) : output;
  }

  /** The operator has been restored if it has a CTI. */
  void openTables(WindowTable.Opener opener, long cti) {
    panes = new ClosedPanes(() -> new GroupTable(spec, errors), new StoredBytes(opener, "panes"));
    own = new StoredBytes(opener, "corrections");
    if (keepsRows()) {
      given =
          new StoredEvents(
              opener,
              "given",
              spec.outputFields(),
              IntStream.range(0, spec.keys().size()).boxed().toList());
    }
    StateReader saved = own.take(0, 0);
    if (saved != null) {
      firstWhole = saved.readLong();
    } else if (cti != Long.MIN_VALUE) {
      firstWhole = grid.lastStartingBy(cti - 1) + 1;
    }
  }

  void flush() {
    panes().flush();
    StateWriter state = new StateWriter();
    state.writeLong(firstWhole);
    requireNonNull(own).replace(state);
  }

  /** Takes a pane as its first window closes, and forgets those that are out of reach by then. */
  void close(long paneStart, GroupTable groups) {
    panes().put(paneStart, groups);
    long first = grid.firstEndingAfter(paneStart - reach);
    if (first > firstWhole) {
      firstWhole = first;
      long needed = grid.start(first);
      panes().dropThrough(needed - 1);
      if (given != null) {
        given.dropThrough(needed - 1);
      }
    }
  }

  /**
   * Counts a late event in the windows that have closed at its CTI, as all must have. False if it
   * comes too late for any.
   */
  boolean correct(Batch batch, Column[] key, Column[] input, int row, OutputBuffer buffer) {
    long start = batch.starts()[row];
    long cti = batch.dueAt(row);
    long first = grid.firstEndingAfter(start);
    long last = grid.lastStartingBy(start);
    long from = Math.max(first, Math.max(firstWhole, grid.firstEndingAfter(cti - reach)));
    long to = Math.min(last, grid.firstEndingAfter(cti) - 1);
    if (from > last) {
      return false;
    }
    Correction correction = new Correction();
    if (given == null) {
      errors.setRepeating(true);
      compute(key, row, from, to, correction::given);
      errors.setRepeating(false);
    } else if (from <= to) {
      buffer.advance(Long.MIN_VALUE);
      recall(given, key, row, from, to, correction);
    }
    panes().add(grid.paneStart(start), key, input, batch.starts(), row);
    compute(key, row, from, to, correction::wanted);
    panes().trim();
    buffer.markLate(requireNonNull(batch.lateMark(row)));
    correction.giveTo(buffer);
    return from == first;
  }

  private boolean keepsRows() {
    return spec.calls().stream()
        .anyMatch(
            call ->
                (call.user() != null && !(call.user() instanceof SeriesAggregate))
                    || (call.distinct()
                        && call.dependsOnOrder()
                        && call.kind() != AggregateKind.COLLECT));
  }

  private ClosedPanes panes() {
    return requireNonNull(panes);
  }

  private void recall(
      StoredEvents rows, Column[] key, int row, long from, long to, Correction correction) {
    Batch found = rows.find(Keys.hash(key, row), grid.end(from) - 1, grid.end(to));
    Column[] keys = Arrays.copyOf(found.rows().columnArray(), key.length);
    for (int each = 0; each < found.size(); each++) {
      if (Keys.equal(key, row, keys, each)) {
        correction.given(found.starts()[each], found.rows().box(each, spec.outputFields()));
      }
    }
  }

  /** Makes a key's rows in some windows that overlap. */
  private void compute(Column[] key, int row, long from, long to, BiConsumer<Long, List<?>> rows) {
    List<Part> parts = from <= to ? partsOf(key, row, grid.start(from), grid.end(to)) : List.of();
    if (parts.size() == 1) {
      // A copy would cost as much as a DISTINCT has values, for each event.
      Part part = parts.get(0);
      for (long window = Math.max(from, part.firstWindow);
          window <= Math.min(to, part.lastWindow);
          window++) {
        give(part, part.groups.aggregates, part.group, window, rows);
      }
      return;
    }
    int oldest = 0;
    int next = 0;
    for (long window = from; window <= to && oldest < parts.size(); window++) {
      for (; next < parts.size() && parts.get(next).firstWindow <= window; next++) {
        rolling.addPart(0, parts.get(next).groups.aggregates, parts.get(next).group);
      }
      for (; oldest < next && parts.get(oldest).lastWindow < window; oldest++) {
        rolling.removePart(rolling.oldest(0));
      }
      if (oldest < next) {
        give(parts.get(oldest), rolling, 0, window, rows);
      }
    }
    rolling.clear(0);
  }

  private List<Part> partsOf(Column[] key, int row, long from, long to) {
    List<Part> parts = new ArrayList<>();
    int hash = Keys.hash(key, row);
    for (long pane = from; pane < to; pane = grid.paneEnd(pane)) {
      GroupTable groups = panes().find(pane, hash);
      int group = groups == null ? SlotPool.NONE : groups.keys.find(key, row);
      if (groups != null && group != SlotPool.NONE) {
        parts.add(new Part(grid.firstEndingAfter(pane), grid.lastStartingBy(pane), groups, group));
      }
    }
    return parts;
  }

  private void give(
      Part part,
      GroupAggregates aggregates,
      int group,
      long window,
      BiConsumer<Long, List<?>> rows) {
    if (!grid.exists(window)) {
      return;
    }
    List<@Nullable Object> values = new ArrayList<>(part.groups.keys.box(part.group));
    ColumnBuilder[] computed = ColumnBuilder.of(results, 1);
    SluiceException failure = aggregates.setResults(group, computed, 0, 0);
    if (failure != null) {
      errors.rowError(failure.getMessage(), values::toString);
    } else {
      values.addAll(Rows.built(1, computed).box(0, results));
      values.add(grid.start(window));
      values.add(grid.end(window));
      rows.accept(grid.end(window) - 1, values);
    }
  }
}
