package io.sluice.engine.circuit;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateWriter;
import io.sluice.engine.journal.Retention;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.ResultTrace;
import io.sluice.storage.table.SortLayout;
import io.sluice.storage.table.SortedTable;
import io.sluice.storage.table.TableSnapshot;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How the rows of a view are kept in a table.
 *
 * @param table has the columns, and may have one more, for a row's place in the order of entry
 * @param retention what of its RETAIN applies
 * @param changing whether rows are looked for by their values, and expire by a column of their own
 * @param corrected whether rows that otherwise only enter may be replaced. They are then kept by
 *     their own times, and not in the order of entry.
 * @param groupings those whose groups hold its time
 * @param stamps the columns that hold when a row entered, and so differ in its removal
 */
public record ViewLayout(
    List<Field> columns,
    SortLayout table,
    Retention retention,
    boolean changing,
    boolean corrected,
    List<ResultTrace.TimedGrouping> groupings,
    List<Integer> stamps) {
  /** An update of any key may read a page. */
  private static final int PAGE_ROWS = 1024;

  /** Old times seldom change, and are read in ranges. */
  private static final int TIMED_PAGE_ROWS = 4096;

  private static final Field ENTERED = new Field("_entered", DataType.BIGINT);

  public static ViewLayout of(Blueprint view) {
    Plan plan = view.plan();
    Retention asked = view.kept().orElseThrow();
    Optional<Integer> time = plan.time().finest();
    List<ResultTrace.TimedGrouping> groupings =
        time.map(column -> ResultTrace.groupings(plan, column)).orElse(List.of());
    List<Integer> key =
        Stream.concat(
                ResultTrace.key(plan).stream()
                    .filter(column -> !plan.time().columns().containsKey(column)),
                time.stream())
            .toList();
    boolean expires = asked.hasAge() && time.isPresent();
    if (plan.changing() || (expires && !groupings.isEmpty())) {
      List<Integer> stamps = ResultTrace.stamps(plan);
      return new ViewLayout(
          plan.columns(),
          searched(plan.columns(), stamps, key, time.orElse(SortLayout.NO_TIME)),
          expires ? asked : Retention.ALL,
          true,
          false,
          groupings,
          stamps);
    }
    int entered = plan.columns().size();
    boolean hasKey = key.size() > time.stream().count();
    boolean corrected = view.corrections().changesResult();
    List<Integer> stamps = corrected ? ResultTrace.stamps(plan) : List.of();
    List<Integer> order = hasKey ? key : List.of(entered);
    return new ViewLayout(
        plan.columns(),
        new SortLayout(
            Stream.concat(plan.columns().stream(), Stream.of(ENTERED)).toList(),
            hasKey ? key : List.of(),
            corrected ? withTheRest(order, entered + 1, stamps) : order,
            hasKey && time.isEmpty() && asked.equals(Retention.ALL) ? SortLayout.NO_TIME : entered,
            hasKey && time.isEmpty() ? PAGE_ROWS : TIMED_PAGE_ROWS),
        asked,
        false,
        corrected,
        groupings,
        stamps);
  }

  /** For the copy that a query keeps of some columns of a view. */
  public static ViewLayout ofCopy(List<Field> columns) {
    return new ViewLayout(
        columns,
        searched(columns, List.of(), List.of(), SortLayout.NO_TIME),
        Retention.ALL,
        true,
        false,
        List.of(),
        List.of());
  }

  /** Whether it can go on with the table and the horizon of a view that had other options. */
  public boolean fits(ViewLayout earlier) {
    boolean keepsMeasure =
        isSearched()
            || retention.equals(Retention.ALL)
            || (retention.hasAge() == earlier.retention.hasAge()
                && !earlier.retention.equals(Retention.ALL));
    return keepsMeasure
        && changing == earlier.changing
        && corrected == earlier.corrected
        && table.order().equals(earlier.table.order())
        && table.time() == earlier.table.time();
  }

  Horizon newHorizon() {
    return new Horizon(retention, retention.hasAge() || isSearched());
  }

  /** Whether rows leave other than by the retention. */
  boolean isSearched() {
    return changing || corrected;
  }

  /** A table of just these rows, for a migration. It writes what goes with that. */
  public TableSnapshot save(Batch rows, StateWriter state) {
    Horizon horizon = newHorizon();
    Rows stored = stored(rows, horizon);
    horizon.write(state);
    return SortedTable.snapshotOf(table, stored);
  }

  /** Changes as rows of the table. They move the horizon. */
  Rows stored(Batch changes, Horizon horizon) {
    int size = changes.size();
    if (changing && table.time() != SortLayout.NO_TIME) {
      for (int row = 0; row < size; row++) {
        horizon.see(changes.column(table.time()), row);
      }
    }
    if (table.fields().size() == columns.size()) {
      return changes.rows();
    }
    long[] entered = new long[size];
    for (int row = 0; row < size && !changing; row++) {
      long place = horizon.enter(changes.starts()[row]);
      entered[row] = corrected ? changes.starts()[row] : place;
    }
    return changes.rows().beside(new Rows(size, List.of(new LongColumn(entered, null))));
  }

  private static SortLayout searched(
      List<Field> columns, List<Integer> stamps, List<Integer> key, int time) {
    // A table needs a column to search by.
    List<Field> fields =
        columns.size() > stamps.size()
            ? columns
            : Stream.concat(columns.stream(), Stream.of(ENTERED)).toList();
    List<Integer> order = withTheRest(key, fields.size(), stamps);
    return new SortLayout(
        fields,
        key.isEmpty() ? order.subList(0, 1) : key,
        order,
        time,
        time == SortLayout.NO_TIME ? PAGE_ROWS : TIMED_PAGE_ROWS);
  }

  /** The columns by which a row is told from all others. */
  static List<Integer> withTheRest(List<Integer> key, int columns, List<Integer> stamps) {
    return Stream.concat(key.stream(), IntStream.range(0, columns).boxed())
        .filter(column -> !stamps.contains(column))
        .distinct()
        .toList();
  }
}
