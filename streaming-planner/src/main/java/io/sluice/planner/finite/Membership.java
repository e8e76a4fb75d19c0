package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.scan.RowStream;
import io.sluice.planner.scan.ScanStream;
import io.sluice.planner.scan.SerialStream;
import io.sluice.planner.spill.HeldState;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * IN: adds a column that says whether the {@code tested} columns are a row of the second input,
 * which has their types. It is NULL where only a NULL keeps that from being known.
 */
public record Membership(Subquery subquery, List<Integer> tested)
    implements BoundRows.Binder, StreamOperator {
  public List<Field> outputFields() {
    return Stream.concat(subquery.input().stream(), Stream.of(new Field("IN", DataType.BOOLEAN)))
        .toList();
  }

  @Override
  public int binding() {
    return subquery.binding();
  }

  @Override
  public void open(
      List<PlanNode> inputs, FiniteRun run, ScanFilter wanted, Consumer<RowStream> reader) {
    Supplier<Members> empty = () -> new Members(Keys.fields(subquery.input(), tested));
    SubqueryCache<Members> answers =
        run.kept(
            this, () -> new SubqueryCache<>(subquery, inputs.get(1), run, empty, Members::add));
    answers.restart();
    Function<RowStream, RowStream> narrowed =
        rows -> {
          if (!wantsOnlyMembers(wanted) || !KeyLookup.suits(rows, inputs.get(0))) {
            return rows;
          }
          KeyTable members = answers.of(List.of()).rows;
          return KeyLookup.narrow(
              (ScanStream) rows, subquery.input(), tested, members.columns(), members.size());
        };
    reader.accept(
        new SerialStream(
            run.context(),
            output ->
                run.open(
                    inputs.get(0),
                    ScanFilter.NONE,
                    rows ->
                        narrowed
                            .apply(rows)
                            .read(batch -> output.accept(test(batch, answers, run))))));
  }

  @Override
  public String explain() {
    return "Look for %s in a subquery, run %s"
        .formatted(Keys.names(subquery.input(), tested), subquery.explain());
  }

  @Override
  public boolean keepsOrder() {
    return true;
  }

  /** Whether all rows have the same answer, and those that are not in it will be left out. */
  private boolean wantsOnlyMembers(ScanFilter wanted) {
    return subquery.arguments().isEmpty()
        && subquery.guard() == Subquery.ALWAYS
        && wanted.tests().stream()
            .anyMatch(test -> test.column() == subquery.input().size() && !test.mayPass(false));
  }

  private Batch test(Batch batch, SubqueryCache<Members> answers, FiniteRun run) {
    Column[] key = Keys.columns(batch.rows(), tested);
    ColumnBuilder found = new ColumnBuilder(DataType.BOOLEAN, batch.size());
    for (int row = 0; row < batch.size(); row++) {
      found.set(row, subquery.isWanted(batch, row) ? answers.of(batch, row).test(key, row) : null);
      if (key.length > 1) {
        run.context().checkAlive();
      }
    }
    return batch.withRows(batch.rows().beside(Rows.built(batch.size(), found)));
  }

  private static final class Members implements HeldState {
    private final KeyTable rows;
    private final BitSet withNulls = new BitSet();

    Members(List<Field> fields) {
      rows = new KeyTable(fields);
    }

    void add(Batch batch) {
      Column[] columns = batch.rows().columnArray();
      for (int row = 0; row < batch.size(); row++) {
        int slot = rows.add(columns, row);
        if (Keys.hasNull(columns, row)) {
          withNulls.set(slot);
        }
      }
    }

    @Nullable Boolean test(Column[] key, int row) {
      boolean partial = Keys.hasNull(key, row);
      if (!partial && rows.find(key, row) != SlotPool.NONE && Keys.canMatch(key, row)) {
        return true;
      }
      IntStream rivals = partial ? IntStream.range(0, rows.size()) : withNulls.stream();
      return rivals.anyMatch(slot -> mayEqual(key, row, slot)) ? null : false;
    }

    private boolean mayEqual(Column[] key, int row, int slot) {
      for (int column = 0; column < key.length; column++) {
        Column stored = rows.columns()[column];
        if (!key[column].isNull(row)
            && !stored.isNull(slot)
            && (Keys.compare(key[column], row, stored, slot) != 0 || Keys.hasNan(stored, slot))) {
          return false;
        }
      }
      return true;
    }

    @Override
    public long bytes() {
      return rows.bytes();
    }
  }
}
