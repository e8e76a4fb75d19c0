package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.planner.over.WindowFunction;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.scan.RowStream;
import io.sluice.planner.scan.SerialStream;
import io.sluice.planner.spill.ExternalSort;
import io.sluice.planner.spill.PagedRows;
import io.sluice.planner.spill.Positions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Adds a column for each of some functions with one PARTITION BY and ORDER BY.
 *
 * @param byTime whether rows that sort alike are taken by time, and not as they came
 */
public record OverRows(
    List<Field> input,
    List<Integer> partition,
    List<SortKey> order,
    boolean byTime,
    List<WindowFunction> functions)
    implements StreamOperator {
  /** For more, a sort is quicker than a heap for each partition. */
  private static final int MOST_LEADING_ROWS = 10_000;

  /** The functions that need no row after the current one. */
  private static final Set<WindowFunction.Place.Kind> RANKS =
      Set.of(
          WindowFunction.Place.Kind.ROW_NUMBER,
          WindowFunction.Place.Kind.RANK,
          WindowFunction.Place.Kind.DENSE_RANK);

  public List<Field> outputFields() {
    return Stream.concat(
            input.stream(), functions.stream().map(function -> function.resultField(input)))
        .toList();
  }

  @Override
  public void open(
      List<PlanNode> inputs, FiniteRun run, ScanFilter wanted, Consumer<RowStream> reader) {
    reader.accept(
        new SerialStream(
            run.context(), output -> run(inputs.get(0), run, rowsWanted(wanted), output)));
  }

  /** Sorts by partition and order, computes the functions, and sorts back. */
  private void run(PlanNode source, FiniteRun run, long leading, Consumer<Batch> output) {
    List<Field> numbered = Positions.beside(input);
    List<SortKey> keys = new ArrayList<>(partitionKeys());
    keys.addAll(fullOrder(numbered));
    keys.add(new SortKey(input.size(), false, false));
    try (ExternalSort sorted = new ExternalSort(run, numbered, keys, Long.MAX_VALUE);
        ExternalSort asTheyCame = Positions.newSort(run, outputFields())) {
      if (leading > MOST_LEADING_ROWS) {
        Positions positions = new Positions();
        run.read(source, batch -> sorted.add(positions.number(batch)));
      } else {
        LeadingRows.Spec spec =
            new LeadingRows.Spec(input, partition, fullOrder(input), (int) Math.max(1, leading));
        try (LeadingRows leaders = new LeadingRows(run, spec, sorted::add)) {
          run.open(source, ScanFilter.NONE, leaders::read);
        }
      }
      try (PagedRows rows = PagedRows.of(run, numbered, sorted)) {
        compute(rows, run, asTheyCame::add);
      }
      asTheyCame.give(batch -> output.accept(Positions.drop(batch)));
    }
  }

  /**
   * How many of a partition's first rows can pass a filter on their ROW_NUMBER. Leaving out later
   * rows changes no rank of these, and any later row that stays still fails.
   */
  private long rowsWanted(ScanFilter filter) {
    long most = Long.MAX_VALUE;
    if (functions.stream()
        .allMatch(
            function ->
                function instanceof WindowFunction.Place place && RANKS.contains(place.kind()))) {
      for (ColumnTest test : filter.tests()) {
        if (test.column() >= input.size()
            && functions.get(test.column() - input.size()) instanceof WindowFunction.Place place
            && place.kind() == WindowFunction.Place.Kind.ROW_NUMBER
            && test.high() instanceof Number high
            && !Double.isNaN(high.doubleValue())) {
          most = Math.min(most, (long) high.doubleValue());
        }
      }
    }
    return most;
  }

  /** Gives the rows with the functions' values, and then their positions. */
  private void compute(PagedRows rows, FiniteRun run, Consumer<Batch> output) {
    List<OverColumn> columns =
        functions.stream().map(each -> OverColumn.of(each, input, rows, run.context())).toList();
    OverOutput results = new OverOutput(rows, outputFields(), columns, run, output);
    List<SortKey> partitionKeys = partitionKeys();
    PagedRows.Cursor cursor = rows.newCursor();
    OverPartition current = new OverPartition(rows, order);
    run.holding(
        () -> columns.stream().mapToLong(OverColumn::bytes).sum(),
        () -> {
          for (long position = 0; position < rows.size(); position++) {
            if (position == current.end()) {
              current.begin(position, cursor.endOfRun(position, rows.size(), partitionKeys));
              columns.forEach(column -> column.begin(current));
            }
            current.moveTo(position);
            results.add(current);
          }
          results.finish();
        });
  }

  private List<SortKey> partitionKeys() {
    return partition.stream().map(column -> new SortKey(column, false, false)).toList();
  }

  /** For rows whose time comes after the given fields. */
  private List<SortKey> fullOrder(List<Field> fields) {
    return byTime
        ? Stream.concat(order.stream(), Stream.of(new SortKey(fields.size(), false, false)))
            .toList()
        : order;
  }

  @Override
  public boolean usesTime() {
    return byTime;
  }

  @Override
  public String explain() {
    return "Over %s in order of %s: %s"
        .formatted(
            Keys.names(input, partition),
            "(" + SortKey.explain(order, input) + ")",
            functions.stream()
                .map(function -> function.resultField(input).name())
                .collect(Collectors.joining(", ")));
  }

  @Override
  public boolean keepsOrder() {
    return true;
  }
}
