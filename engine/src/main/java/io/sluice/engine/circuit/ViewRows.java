package io.sluice.engine.circuit;

import com.google.common.collect.Iterators;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.PlanNode;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A view's rows at one moment, in the order in which they entered. Safe for any thread. */
public final class ViewRows implements Iterable<Rows> {
  private final List<Field> columns;
  private final List<ViewContents.Row> rows;
  private final long version;

  ViewRows(List<Field> columns, List<ViewContents.Row> rows, long version) {
    this.columns = columns;
    this.rows = rows;
    this.version = version;
  }

  /** No less than it has, as some may have left. */
  public long size() {
    return rows.size();
  }

  /** The batch for a scan of the view. */
  public static Batch scan(PlanNode.Scan scan, Batch all) {
    return all.withRows(
        new Rows(
            all.size(),
            scan.columns().stream()
                .map(column -> all.column(scan.stream().columns().indexOf(column.field())))
                .toList()));
  }

  public static Batch scan(PlanNode.Scan scan, Rows all) {
    return scan(scan, new Batch(all, new long[all.size()]));
  }

  /** All the rows as one update, so that a query on them gives no result for only some. */
  public Iterator<Batch> asUpdate() {
    Iterator<Rows> parts = iterator();
    return new Iterator<>() {
      private boolean first = true;

      @Override
      public boolean hasNext() {
        return parts.hasNext();
      }

      @Override
      public Batch next() {
        Rows part = parts.next();
        boolean[] continuations = new boolean[part.size()];
        Arrays.fill(continuations, first ? 1 : 0, part.size(), true);
        first = false;
        return new Batch(part, new long[part.size()])
            .withContinuations(continuations)
            .withEndsMidUpdate(parts.hasNext());
      }
    };
  }

  @Override
  public Iterator<Rows> iterator() {
    Iterator<List<@Nullable Object>> present =
        rows.stream().filter(row -> row.removedAt > version).map(row -> row.values).iterator();
    return Iterators.transform(
        Iterators.partition(present, Batch.PREFERRED_SIZE), part -> Rows.of(columns, part));
  }
}
