package io.sluice.engine.circuit;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.math.LongMath;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.scan.Split;
import io.sluice.core.time.TimeGate;
import io.sluice.planner.plan.PlanNode;
import io.sluice.storage.table.TablePart;
import io.sluice.storage.table.TableSnapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A view at one moment. It keeps the view's files until it is closed. Safe for any thread.
 *
 * @param cti the view's time
 * @param ended whether its input had ended
 */
public record ViewRows(TableSnapshot table, long cti, boolean ended) implements AutoCloseable {
  /** Rows for a query that starts from them, and then a CTI, or that and the end. */
  public record Step(@Nullable Batch batch, long cti, boolean ends) {}

  /** The batch for a scan of a view or a table. */
  public static Batch scan(PlanNode.Scan scan, Rows all) {
    return new Batch(
        new Rows(all.size(), columnsOf(scan).stream().map(all::column).toList()),
        new long[all.size()]);
  }

  /** Another, to be closed by itself. This one must be open. */
  public ViewRows copy() {
    return new ViewRows(table.copy(), cti, ended);
  }

  public long size() {
    return table.parts().stream().mapToLong(TablePart::size).sum();
  }

  /** For a plain SELECT. */
  public Split split(PlanNode.Scan scan) {
    return table.split(columnsOf(scan));
  }

  /**
   * For a continuous query, which gets the same steps each time. Only one segment is in the heap at
   * once, and a query that cuts windows gets the time as it passes, so that those close on the way.
   *
   * @param oneUpdate whether a query that cuts none must give no result for only some of the rows
   */
  public Iterator<Step> steps(PlanNode.Scan scan, boolean oneUpdate) {
    Iterator<Step> rows =
        scan.stream().isRelation()
            ? inAnyOrder(table, columnsOf(scan), oneUpdate)
            : inOrderOfTime(
                columnsOf(scan),
                requireNonNull(scan.stream().view()).time().finest().orElseThrow());
    return Iterators.concat(rows, Iterators.singletonIterator(new Step(null, cti, ended)));
  }

  @Override
  public void close() {
    table.close();
  }

  static Iterator<Step> inAnyOrder(TableSnapshot table, List<Integer> columns, boolean oneUpdate) {
    List<TablePart> parts = table.parts();
    return stepsOf(
        parts,
        index -> {
          Rows rows = parts.get(index).read(columns);
          return (from, to) -> {
            boolean[] continuations = new boolean[to - from];
            Arrays.fill(continuations, oneUpdate && index + from > 0 ? 0 : 1, to - from, true);
            Batch batch =
                new Batch(rows.slice(from, to), new long[to - from])
                    .withContinuations(continuations)
                    .withEndsMidUpdate(oneUpdate && (to < rows.size() || index + 1 < parts.size()));
            return new Step(batch, TimeGate.NO_CTI, false);
          };
        });
  }

  private Iterator<Step> inOrderOfTime(List<Integer> columns, int timeColumn) {
    IdentityHashMap<TablePart, Long> earliest = new IdentityHashMap<>();
    List<TablePart> parts = new ArrayList<>(table.parts());
    parts.forEach(part -> earliest.put(part, part.earliest(timeColumn)));
    parts.sort(Comparator.comparing(earliest::get));
    return stepsOf(
        parts,
        index -> {
          Rows rows = parts.get(index).read(columns);
          long[] times =
              ((LongColumn) parts.get(index).read(List.of(timeColumn)).column(0)).values();
          int[] order = RowArrays.stableOrder(times, rows.size());
          long later =
              index + 1 < parts.size()
                  ? requireNonNull(earliest.get(parts.get(index + 1)))
                  : Long.MAX_VALUE;
          return (from, to) -> {
            long next = Math.min(later, to < order.length ? times[order[to]] : Long.MAX_VALUE);
            // A view that has ended has no CTI, though its time has passed all its rows.
            long passed = ended && next != Long.MAX_VALUE ? next : cti;
            // The results of a window have the time just before its end.
            return new Step(
                new Batch(
                    rows.gather(Arrays.copyOfRange(order, from, to), to - from),
                    new long[to - from]),
                Math.min(passed, LongMath.saturatedSubtract(next, 1)),
                false);
          };
        });
  }

  /** Opens each part only when it is reached, and makes a step of each range of its rows. */
  private static Iterator<Step> stepsOf(
      List<TablePart> parts, IntFunction<BiFunction<Integer, Integer, Step>> open) {
    return Iterators.concat(
        Iterators.transform(
            IntStream.range(0, parts.size()).iterator(),
            index -> {
              int size = parts.get(index).size();
              BiFunction<Integer, Integer, Step> ranges = open.apply(index);
              return IntStream.iterate(0, from -> from < size, from -> from + Batch.PREFERRED_SIZE)
                  .mapToObj(from -> ranges.apply(from, Math.min(size, from + Batch.PREFERRED_SIZE)))
                  .iterator();
            }));
  }

  private static List<Integer> columnsOf(PlanNode.Scan scan) {
    return scan.columns().stream()
        .map(column -> scan.stream().columns().indexOf(column.field()))
        .toList();
  }
}
