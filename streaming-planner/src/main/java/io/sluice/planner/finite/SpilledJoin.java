package io.sluice.planner.finite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.join.Join;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.spill.ExternalSort;
import io.sluice.planner.spill.HashPartitions;
import io.sluice.planner.spill.Positions;
import io.sluice.planner.spill.RowOrder;
import io.sluice.planner.spill.SpillFile;
import io.sluice.planner.spill.SpillingState;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the right input of a {@link HashJoin} in memory while it fits. If it does not, both inputs
 * go to hash partitions, which are joined one by one, and the pairs are sorted into the order that
 * they would have had. A partition that no hash can split is joined one piece of its right rows at
 * a time; for an ASOF JOIN it is sorted first, so that a left row need not meet every piece.
 */
final class SpilledJoin extends SpillingState {
  private final HashJoin spec;

  /** The same join of rows that have positions. */
  private final HashJoin numbered;

  private final int leftPosition;
  private final int rightPosition;
  private final Positions rightPositions = new Positions();
  private @Nullable JoinTable table;
  private @Nullable HashPartitions right;

  /** The position of the left row of the last pair that was given. */
  private long lastLeft = -1;

  SpilledJoin(HashJoin spec, FiniteRun run) {
    super(run);
    this.spec = spec;
    Join join = spec.join();
    leftPosition = join.left().size();
    rightPosition = leftPosition + 1 + join.right().size();
    numbered =
        new HashJoin(
            new Join(
                join.type(),
                Positions.beside(join.left()),
                Positions.beside(join.right()),
                join.leftKeys(),
                join.rightKeys(),
                join.condition() == null
                    ? null
                    : new WithoutColumn(join.condition(), leftPosition)),
            spec.nearest(),
            spec.time(),
            false);
    table = new JoinTable(join, spec.nearest());
  }

  void addRight(Batch batch) {
    if (right != null) {
      right.add(rightPositions.number(batch));
      return;
    }
    JoinTable held = requireNonNull(table);
    held.add(batch);
    if (mustSpill()) {
      right = partitions(false, 0);
      held.read(RowArrays.range(JoinTable.PADDING + 1, held.size()))
          .forEachRemaining(this::addRight);
      table = null;
    }
  }

  /** After the last right row: the complete table, unless that has gone to disk. */
  @Nullable JoinTable inMemory() {
    if (table != null) {
      table.complete(run.context());
    }
    return table;
  }

  /**
   * Joins the left rows, which the {@code input} gives to the consumer that it gets, to right rows
   * that have gone to disk.
   */
  void join(Consumer<Consumer<Batch>> input, Consumer<Batch> output) {
    try (HashPartitions left = partitions(true, 0);
        ExternalSort pairs =
            new ExternalSort(run, numbered.join().outputFields(), order(), Long.MAX_VALUE)) {
      Positions positions = new Positions();
      input.accept(batch -> left.add(positions.number(batch)));
      joinPartitions(left, requireNonNull(right), 0, pairs::add);
      pairs.give(batch -> output.accept(settle(batch)));
    }
  }

  @Override
  public long bytes() {
    return table == null ? 0 : table.bytes();
  }

  @Override
  protected void free() {
    table = null;
    if (right != null) {
      right.close();
    }
  }

  private void joinPartitions(
      HashPartitions lefts, HashPartitions rights, int level, Consumer<Batch> pairs) {
    Join.Type type = spec.join().type();
    for (int part = 0; part < HashPartitions.COUNT; part++) {
      try (SpillFile leftRows = lefts.partition(part);
          SpillFile rightRows = rights.partition(part)) {
        if ((leftRows.rows() == 0 && !type.padsRightRows())
            || (rightRows.rows() == 0 && !type.padsLeftRows())) {
          continue;
        }
        Iterator<Batch> rest = rightRows.iterator();
        load(rest);
        if (rest.hasNext() && rights.canSplit(part)) {
          table = null;
          split(leftRows, rightRows, level + 1, pairs);
          continue;
        }
        if (rest.hasNext() && spec.nearest() != null) {
          table = null;
          merge(leftRows, rightRows, spec.nearest(), pairs);
          continue;
        }
        probe(leftRows, pairs);
        while (rest.hasNext()) {
          load(rest);
          probe(leftRows, pairs);
        }
      }
    }
  }

  private void split(SpillFile leftRows, SpillFile rightRows, int level, Consumer<Batch> pairs) {
    try (HashPartitions lefts = partitions(true, level);
        HashPartitions rights = partitions(false, level)) {
      rightRows.forEach(rights::add);
      rightRows.close();
      leftRows.forEach(lefts::add);
      leftRows.close();
      joinPartitions(lefts, rights, level, pairs);
    }
  }

  /**
   * A batch of left rows meets the pieces from that of its first row's partner to that of its
   * last's.
   */
  private void merge(
      SpillFile leftRows, SpillFile rightRows, HashJoin.Nearest nearest, Consumer<Batch> pairs) {
    Join join = numbered.join();
    List<Integer> leftOrder =
        ImmutableList.<Integer>builder().addAll(join.leftKeys()).add(nearest.leftColumn()).build();
    List<Integer> rightOrder =
        ImmutableList.<Integer>builder()
            .addAll(join.rightKeys())
            .add(nearest.rightColumn())
            .build();
    List<SortKey> ofBoth = sortKeys(IntStream.range(0, leftOrder.size()).boxed().toList(), nearest);
    try (SpillFile lefts = new SpillFile(run, join.left());
        SpillFile rights = new SpillFile(run, join.right())) {
      sort(leftRows, join.left(), sortKeys(leftOrder, nearest), lefts);
      sort(rightRows, join.right(), sortKeys(rightOrder, nearest), rights);
      PeekingIterator<Batch> rest = Iterators.peekingIterator(rights.iterator());
      JoinProbe probe = probeOfNextPiece(rest, pairs);
      for (Batch left : lefts) {
        probe.join(left);
        Column[] values = Keys.columns(left.rows(), leftOrder);
        while (rest.hasNext()
            && RowOrder.compare(
                    ofBoth,
                    Keys.columns(requireNonNull(rest.peek()).rows(), rightOrder),
                    0,
                    values,
                    left.size() - 1)
                < (nearest.orEqual() ? 1 : 0)) {
          probe = probeOfNextPiece(rest, pairs);
          probe.join(left);
        }
      }
      table = null;
    }
  }

  private static List<SortKey> sortKeys(List<Integer> columns, HashJoin.Nearest nearest) {
    return columns.stream().map(column -> new SortKey(column, nearest.above(), false)).toList();
  }

  private void sort(SpillFile rows, List<Field> fields, List<SortKey> keys, SpillFile sorted) {
    try (ExternalSort sort = new ExternalSort(run, fields, keys, Long.MAX_VALUE)) {
      rows.forEach(sort::add);
      rows.close();
      sort.give(sorted::add);
    }
  }

  private JoinProbe probeOfNextPiece(Iterator<Batch> rows, Consumer<Batch> pairs) {
    load(rows);
    return new JoinProbe(numbered, requireNonNull(inMemory()), run.context(), pairs);
  }

  /** Makes the table of as many of the rows as fit. */
  private void load(Iterator<Batch> rows) {
    JoinTable piece = new JoinTable(numbered.join(), spec.nearest());
    table = piece;
    for (boolean room = true; room && rows.hasNext(); room = !mustSpill()) {
      piece.add(rows.next());
    }
  }

  private void probe(SpillFile leftRows, Consumer<Batch> pairs) {
    JoinProbe probe = new JoinProbe(numbered, requireNonNull(inMemory()), run.context(), pairs);
    leftRows.forEach(probe::join);
    probe.finish();
    table = null;
  }

  private HashPartitions partitions(boolean left, int level) {
    Join join = numbered.join();
    return new HashPartitions(
        run, left ? join.left() : join.right(), left ? join.leftKeys() : join.rightKeys(), level);
  }

  /** By left row, and then its partners before its padding; for an ASOF JOIN, the nearest first. */
  private List<SortKey> order() {
    SortKey byLeft = new SortKey(leftPosition, false, false);
    HashJoin.Nearest nearest = spec.nearest();
    return nearest == null
        ? List.of(byLeft, new SortKey(rightPosition, false, false))
        : List.of(
            byLeft,
            new SortKey(leftPosition + 1 + nearest.rightColumn(), !nearest.above(), false),
            new SortKey(rightPosition, true, false));
  }

  /**
   * Each piece gives a left row its own padding or nearest partner, of which only a first row
   * counts.
   */
  private Batch settle(Batch pairs) {
    LongColumn lefts = (LongColumn) pairs.column(leftPosition);
    Column rights = pairs.column(rightPosition);
    Batch kept =
        pairs.filter(
            row -> {
              if (lefts.isNull(row)) {
                return true;
              }
              boolean first = lefts.values()[row] != lastLeft;
              lastLeft = lefts.values()[row];
              return first || (spec.nearest() == null && !rights.isNull(row));
            });
    return kept.withRows(Positions.without(Positions.drop(kept).rows(), leftPosition));
  }

  /** A condition on pairs that have one more column than it knows. */
  private record WithoutColumn(JoinCondition condition, int column) implements JoinCondition {
    @Override
    public Matcher create(OperatorContext context) {
      Matcher matcher = condition.create(context);
      return (pairs, passed) -> matcher.select(Positions.without(pairs, column), passed);
    }
  }
}
