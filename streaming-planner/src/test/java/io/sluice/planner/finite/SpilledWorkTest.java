package io.sluice.planner.finite;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.over.WindowFrame;
import io.sluice.planner.over.WindowFunction;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.scan.RecordingHost;
import io.sluice.planner.scan.RowStream;
import io.sluice.planner.scan.SerialStream;
import io.sluice.planner.spill.BoundedOutput;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What operators that have spilled hold in one batch, and how often they read a block. */
class SpilledWorkTest {
  private static final int MEBIBYTE = 1 << 20;
  private static final String LARGE = "x".repeat(20_000);
  private static final List<Field> FIELDS =
      List.of(new Field("id", DataType.BIGINT), new Field("text", DataType.STRING));
  private static final List<SortKey> BY_ID = List.of(new SortKey(0, false, false));

  private final RecordingHost host = new RecordingHost();

  @Test
  void aSortThatBringsLargeRowsTogetherGivesFewAtOnce() {
    SortRows sort = new SortRows(FIELDS, List.of(new SortKey(1, true, false)), Long.MAX_VALUE);

    host.run(
        sort,
        rows(100_000, id -> id % 200 == 0 ? LARGE : "a"),
        batch -> assertThat(batch.rows().estimateBytes()).isLessThan(MEBIBYTE));

    assertThat(host.written()).isNotEmpty().allMatch(bytes -> bytes < 2 * LARGE.length());
  }

  @Test
  void aBufferPassesOnFewLargeRowsAtOnce() {
    List<Long> sizes = new ArrayList<>();
    FiniteRun run = new FiniteRun(host, new PlanNode.Finite(new Concatenation(), List.of()));
    BoundedOutput buffer =
        new BoundedOutput(run, FIELDS, batch -> sizes.add(batch.rows().estimateBytes()));
    for (int id = 0; id < 600; id++) {
      int row = buffer.nextRow();
      buffer.column(0).setLong(row, id);
      buffer.column(1).setObject(row, LARGE);
      buffer.commit(row, 0);
    }
    buffer.finish();

    assertThat(sizes).isNotEmpty().allMatch(bytes -> bytes < MEBIBYTE);
  }

  @Test
  void eachBoundOfManyFramesReadsABlockAboutOnce() {
    List<WindowFunction> counts = new ArrayList<>();
    for (int frame = 1; frame <= 6; frame++) {
      BigDecimal reach = BigDecimal.valueOf(frame * 200L);
      counts.add(
          new WindowFunction.Aggregate(
              AggregateCall.of(AggregateKind.COUNT),
              new WindowFrame(true, reach.negate(), reach, WindowFrame.Exclusion.NO_OTHERS)));
    }
    String text = "x".repeat(1000);

    host.run(over(counts), rows(6000, id -> text), batch -> {});

    assertThat(host.blocksRead()).isBetween(1, 16 * host.written().size());
  }

  @Test
  void nthValueDoesNotSearchTheNullsAgainForEachRow() {
    OverRows over = over(List.of(new WindowFunction.Nth(1, 2, true, WindowFrame.DEFAULT)));

    host.run(over, rows(100_000, id -> null), batch -> {});

    assertThat(host.blocksRead()).isBetween(1, 4 * host.written().size());
  }

  private static OverRows over(List<WindowFunction> functions) {
    return new OverRows(FIELDS, List.of(), BY_ID, false, functions);
  }

  private RowStream rows(int count, LongFunction<@Nullable String> text) {
    return new SerialStream(
        host,
        output -> {
          for (long first = 0; first < count; first += 100) {
            List<List<@Nullable Object>> values = new ArrayList<>();
            for (long id = first; id < first + 100; id++) {
              values.add(Arrays.<@Nullable Object>asList(id, text.apply(id)));
            }
            output.accept(new Batch(Rows.of(FIELDS, values), new long[100]));
          }
        });
  }
}
