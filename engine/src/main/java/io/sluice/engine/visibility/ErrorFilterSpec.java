package io.sluice.engine.visibility;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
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
 *
 * @param payload the index of the column {@code payload}, or -1 if it is not read
 */
record ErrorFilterSpec(
    int columns,
    int payload,
    Predicate<@Nullable String> isVisible,
    Predicate<@Nullable String> showsPayload)
    implements OperatorSpec {
  private static final Field QUERY_ID = new Field("query_id", DataType.STRING);

  static PlanNode over(
      PlanNode.Scan scan,
      Predicate<@Nullable String> isVisible,
      Predicate<@Nullable String> showsPayload) {
    int payload = scan.columns().stream().map(ScanColumn::label).toList().indexOf("payload");
    List<ScanColumn> read = new ArrayList<>(scan.columns());
    read.add(new ScanColumn(ScanColumn.Origin.FIELD, QUERY_ID));
    return new PlanNode.Step(
        new ErrorFilterSpec(scan.columns().size(), payload, isVisible, showsPayload),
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
              Rows rows =
                  new Rows(
                      seen.size(), IntStream.range(0, columns).mapToObj(seen::column).toList());
              output.accept(
                  seen.withRows(payload < 0 ? rows : rows.with(payload, shownPayloads(seen))));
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

  private Column shownPayloads(Batch batch) {
    ColumnBuilder shown = new ColumnBuilder(DataType.STRING, batch.size());
    for (int row = 0; row < batch.size(); row++) {
      String id = (String) batch.column(columns).box(row, QUERY_ID.type());
      shown.set(
          row, showsPayload.test(id) ? batch.column(payload).box(row, DataType.STRING) : null);
    }
    return shown.build();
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
