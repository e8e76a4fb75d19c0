package io.sluice.core.time;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows with the times by which a gate is to judge them.
 *
 * @param starts null on processing time
 * @param ends null for points
 */
public record TimedRows(Rows rows, @Nullable LongColumn starts, @Nullable LongColumn ends) {
  public List<RowNotice> checkAt(TimeGate gate, Moment now) {
    return gate.check(rows, starts, ends, now);
  }

  public Admission admitAt(TimeGate gate, IntFunction<String> partitions, Moment now) {
    return gate.admit(rows, starts, ends, partitions, now);
  }

  TimedRows slice(int from, int to) {
    return withColumns(new Rows(rows.size(), columns()).slice(from, to));
  }

  /** Those of the rows, then the starts and the ends as far as it has them. */
  List<Column> columns() {
    List<Column> all = new ArrayList<>(rows.columns());
    Stream.of(starts, ends).filter(Objects::nonNull).forEach(all::add);
    return all;
  }

  /** The reverse of {@link #columns}. */
  TimedRows withColumns(Rows all) {
    int width = rows.columns().size();
    return new TimedRows(
        new Rows(all.size(), all.columns().subList(0, width)),
        starts == null ? null : (LongColumn) all.column(width),
        ends == null ? null : (LongColumn) all.column(width + 1));
  }
}
