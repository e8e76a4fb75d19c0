package io.sluice.engine.visibility;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.batch.Rows;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Passes the rows of {@code sys.errors} that a user may see. Its input has {@code query_id} as one
 * more column at the end.
 */
record ErrorFilterSpec(int columns, Predicate<@Nullable String> isVisible) implements OperatorSpec {
  private static final Field QUERY_ID = new Field("query_id", DataType.STRING);

  static PlanNode over(PlanNode.Scan scan, Predicate<@Nullable String> isVisible) {
    List<ScanColumn> read = new ArrayList<>(scan.columns());
    read.add(new ScanColumn(ScanColumn.Origin.FIELD, QUERY_ID));
    return new PlanNode.Step(
        new ErrorFilterSpec(scan.columns().size(), isVisible),
        List.of(new PlanNode.Scan(scan.stream(), read, FieldSelection.ALL)));
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    Receiver input =
        new Receiver() {
          @Override
          public void accept(Batch batch) {
            Column ids = batch.column(columns);
            Batch seen =
                batch.filter(row -> isVisible.test((String) ids.box(row, QUERY_ID.type())));
            if (seen.size() > 0) {
              output.accept(
                  seen.withRows(
                      new Rows(
                          seen.size(),
                          IntStream.range(0, columns).mapToObj(seen::column).toList())));
            }
          }

          @Override
          public void advance(long cti) {
            output.advance(cti);
          }

          @Override
          public void finish() {
            output.finish();
          }
        };
    return port -> input;
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return inputs.get(0).withColumns(inputs.get(0).columns().subList(0, columns));
  }

  @Override
  public String explain() {
    return "Filter: the errors that the user may see";
  }
}
