package io.sluice.engine.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.log.ScanReader;
import io.sluice.planner.plan.ScanColumn;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Events of a history that are in the heap, as they arrived. */
record FreshSplit(List<Arrival> arrivals, int size, ScanReader reader) implements Split {
  private static final int FULL_SIZE = 2 * Batch.PREFERRED_SIZE;

  /** Smaller batches are joined, as each costs a query much more than a row. */
  private static final int SMALL_BATCH = 256;

  static List<Split> of(List<Arrival> all, ScanReader reader) {
    List<Split> splits = new ArrayList<>();
    for (int from = 0, to = 0; from < all.size(); from = to) {
      int size = 0;
      while (to < all.size() && size < FULL_SIZE) {
        size += all.get(to++).size();
      }
      splits.add(new FreshSplit(all.subList(from, to), size, reader));
    }
    return splits;
  }

  @Override
  public Iterator<Batch> read(ScanFilter filter, boolean timed) {
    ScanReader own = reader.copy();
    List<Batch> batches = new ArrayList<>();
    List<Batch> small = new ArrayList<>();
    for (Arrival arrival : arrivals) {
      Batch batch = own.read(arrival);
      if (batch != null && batch.size() < SMALL_BATCH && !batch.hasLifetimes()) {
        small.add(batch);
      } else if (batch != null) {
        join(small, batches);
        batches.add(batch);
      }
    }
    join(small, batches);
    return batches.iterator();
  }

  @Override
  public OptionalLong rows() {
    boolean mayLoseRows =
        !columns().isEmpty()
            && (reader.input().scan().stream().isSchemaless()
                || arrivals.stream().anyMatch(arrival -> !arrival.faults().isEmpty()));
    return mayLoseRows ? OptionalLong.empty() : OptionalLong.of(size);
  }

  /** Only for times, which mostly ascend and so cost little. */
  @Override
  public Optional<ColumnStatistics> statistics(int column) {
    if (column != ROWTIME && columns().get(column).field().type().kind() != TypeKind.DATETIME) {
      return Optional.empty();
    }
    Optional<ColumnStatistics> all = Optional.of(ColumnStatistics.NO_ROWS);
    for (Arrival arrival : arrivals) {
      int place = column == ROWTIME ? 0 : arrival.indexOf(columns().get(column));
      if (place < 0) {
        return Optional.empty();
      }
      Column times =
          column == ROWTIME ? arrival.times() : requireNonNull(arrival.batch()).column(place);
      all =
          all.flatMap(
              before ->
                  ColumnStatistics.of(times, DataType.DATETIME, 0, arrival.size())
                      .flatMap(before::plus));
    }
    return all;
  }

  private void join(List<Batch> small, List<Batch> output) {
    if (!small.isEmpty()) {
      Batch all = Batch.concat(small, Lists.transform(columns(), ScanColumn::field));
      output.add(new Batch(all.rows(), all.starts()));
      small.clear();
    }
  }

  private List<ScanColumn> columns() {
    return reader.input().scan().columns();
  }
}
