package io.sluice.engine.visibility;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.batch.LongColumn;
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
 * Passes the rows of {@code sys.errors} that a user may see. Its input has {@code query_id}, {@code
 * ts} and {@code stream_name} as three more columns at the end.
 *
 * @param labels those of the columns that are read
 */
record ErrorFilterSpec(
    List<String> labels, Predicate<@Nullable String> isVisible, ValuesRule showsValues)
    implements OperatorSpec {
  static final String HIDDEN_REASON = "Only admins see why, as it may quote the query's values";

  private static final Field QUERY_ID = new Field("query_id", DataType.STRING);

  private static final Field TIME = new Field("ts", DataType.DATETIME);

  private static final Field STREAM = new Field("stream_name", DataType.STRING);

  /** Tells whether the user sees an error's reason and payload. */
  interface ValuesRule {
    boolean test(@Nullable String queryId, @Nullable String stream, long time);
  }

  static PlanNode over(
      PlanNode.Scan scan, Predicate<@Nullable String> isVisible, ValuesRule showsValues) {
    List<String> labels = scan.columns().stream().map(ScanColumn::label).toList();
    List<ScanColumn> read = new ArrayList<>(scan.columns());
    read.add(new ScanColumn(ScanColumn.Origin.FIELD, QUERY_ID));
    read.add(new ScanColumn(ScanColumn.Origin.FIELD, TIME));
    read.add(new ScanColumn(ScanColumn.Origin.FIELD, STREAM));
    return new PlanNode.Step(
        new ErrorFilterSpec(labels, isVisible, showsValues),
        List.of(new PlanNode.Scan(scan.stream(), read, FieldSelection.ALL)));
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    Receiver input =
        new Receiver() {
          @Override
          public void accept(Batch batch) {
            Column ids = batch.column(labels.size());
            Batch seen =
                batch.filter(row -> isVisible.test((String) ids.box(row, QUERY_ID.type())));
            if (seen.size() > 0) {
              Rows rows =
                  new Rows(
                      seen.size(),
                      IntStream.range(0, labels.size())
                          .mapToObj(column -> shown(seen, column))
                          .toList());
              output.accept(seen.withRows(rows));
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

  private Column shown(Batch batch, int column) {
    String label = labels.get(column);
    if (!label.equals("reason") && !label.equals("payload")) {
      return batch.column(column);
    }
    String hidden = label.equals("reason") ? HIDDEN_REASON : null;
    ColumnBuilder shown = new ColumnBuilder(DataType.STRING, batch.size());
    for (int row = 0; row < batch.size(); row++) {
      String id = (String) batch.column(labels.size()).box(row, QUERY_ID.type());
      long time = ((LongColumn) batch.column(labels.size() + 1)).values()[row];
      String stream = (String) batch.column(labels.size() + 2).box(row, STREAM.type());
      shown.set(
          row,
          showsValues.test(id, stream, time)
              ? batch.column(column).box(row, DataType.STRING)
              : hidden);
    }
    return shown.build();
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return inputs.get(0).withColumns(inputs.get(0).columns().subList(0, labels.size()));
  }

  @Override
  public String explain() {
    return "Filter: the errors that the user may see";
  }
}
