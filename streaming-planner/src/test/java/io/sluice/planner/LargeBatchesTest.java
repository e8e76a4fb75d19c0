package io.sluice.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A filter computes into arrays that its thread uses again, so no result may hold them. */
class LargeBatchesTest {
  private static final List<Field> COLUMNS = List.of(new Field("v", DataType.BIGINT));

  /** More columns of each kind than a thread keeps arrays for. */
  private static final int COPIES = 5;

  private final List<Batch> given = new ArrayList<>();
  private final List<List<Object>> expected = new ArrayList<>();
  private int rowErrors;

  @Test
  void resultsStayAsTheyWereGiven() {
    Planner planner = new Planner(getClass().getClassLoader(), 200);
    String sql =
        IntStream.rangeClosed(1, COPIES)
            .mapToObj(copy -> "NULLIF(v, 7) + %1$d, CAST(v AS FLOAT) + %1$d".formatted(copy))
            .collect(Collectors.joining(", ", "SELECT STREAM ", ", 60 / v FROM s WHERE v < 50"));
    Plan plan =
        planner.plan(
            ((Statement.Query) planner.parse(sql)).query(),
            List.of(),
            name -> StreamSchema.stream("public", "s", COLUMNS, List.of(), StreamTime.PROCESSING));
    Host host = new Host();
    Receiver input = new Pipeline(plan.root(), host, host).inputs().get(0).receiver();

    Random random = new Random(3);
    int zeros = 0;
    for (int size : List.of(4096, 16_384, 600, 16_385, 3, 4096)) {
      // From the first range every row passes, and none fails or gives a NULL.
      for (long[] values :
          List.of(random.longs(size, 8, 50).toArray(), random.longs(size, 0, 100).toArray())) {
        input.accept(
            new Batch(new Rows(size, List.of(new LongColumn(values, null))), new long[size]));
        LongStream.of(values).filter(v -> v > 0 && v < 50).forEach(this::expect);
        zeros += (int) LongStream.of(values).filter(v -> v == 0).count();
      }
    }

    List<List<Object>> rows = new ArrayList<>();
    for (Batch batch : given) {
      IntStream.range(0, batch.size())
          .forEach(row -> rows.add(batch.rows().box(row, plan.columns())));
    }
    assertThat(rows).hasSameSizeAs(expected);
    assertThat(
            IntStream.range(0, rows.size())
                .filter(row -> !rows.get(row).equals(expected.get(row)))
                .findFirst())
        .as("the first row that differs")
        .isEmpty();
    assertThat(rowErrors).isPositive().isEqualTo(zeros);
  }

  private void expect(long v) {
    List<Object> row = new ArrayList<>();
    for (int copy = 1; copy <= COPIES; copy++) {
      row.add(v == 7 ? null : v + copy);
      row.add((double) v + copy);
    }
    row.add(60 / v);
    expected.add(row);
  }

  private final class Host implements OperatorContext, Receiver {
    @Override
    public void accept(Batch batch) {
      given.add(batch);
    }

    @Override
    public void advance(long cti) {}

    @Override
    public void finish() {}

    @Override
    public void rowError(String reason, Supplier<String> row) {
      rowErrors++;
    }

    @Override
    public void checkAlive() {}

    @Override
    public long maxWindowsPerEvent() {
      return 1;
    }
  }
}
