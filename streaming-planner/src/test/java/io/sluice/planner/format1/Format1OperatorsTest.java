package io.sluice.planner.format1;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.operator.Operator;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.planner.PlanHost;
import io.sluice.planner.PlanRewrites;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.StateLayout;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The resource was written by the classes of the first release, on the events of {@link PlanHost}.
 * For each query it has the text, the pipeline's bytes followed by {@link #AFTER}, and each shard.
 */
class Format1OperatorsTest {
  private static final int SAVED_AT = 41;

  /** As a view with no rows goes on, which must not be taken for a stateless operator. */
  private static final long AFTER = 1;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Saved(String sql, byte[] whole, List<byte[]> shards) {
    @Override
    public String toString() {
      return sql;
    }
  }

  static List<Saved> saved() throws IOException {
    try (InputStream in =
        new GZIPInputStream(Format1OperatorsTest.class.getResourceAsStream("pipelines.gz"))) {
      StateReader state = new StateReader(in.readAllBytes());
      List<Saved> all = new ArrayList<>();
      while (!state.isAtEnd()) {
        all.add(
            new Saved(
                state.readText(),
                state.readBytes(),
                Stream.generate(state::readBytes).limit(Operator.SHARDS).toList()));
      }
      return all;
    }
  }

  /**
   * Format 1's join sorted a grouping's removal ahead of the row that it removes. In the one saved
   * state with such a join, that row is still there and goes on finding partners.
   */
  private static List<String> withoutStaleRow(Saved saved, List<String> rows) {
    return saved.sql.contains("JOIN (SELECT k, MAX(w) AS most FROM t GROUP BY k)")
        ? rows.stream().filter(row -> !row.matches(".\\[k1, \\d+, 104]")).toList()
        : rows;
  }

  private static List<Plan> plansOf(Saved saved) {
    Plan plan = PlanHost.plan(Format1Definitions.upgrade(saved.sql));
    if (saved.sql.endsWith("-- sharded")) {
      return List.of(PlanRewrites.sharded(plan));
    }
    return List.of(plan, PlanRewrites.unfused(plan), PlanRewrites.padded(plan));
  }

  @ParameterizedTest
  @MethodSource("saved")
  void aPipelineGoesOnToTheSameRows(Saved saved) {
    for (Plan plan : plansOf(saved)) {
      StateReader in = new StateReader(saved.whole);
      StateWriter out = new StateWriter();
      StateLayout layout = Format1Operators.convert(plan.root(), in, out);
      PlanHost host = new PlanHost(plan);
      Pipeline pipeline = host.newPipeline(plan);
      pipeline.read(layout, new StateReader(out.toParts()));

      assertThat(in.readLong()).isEqualTo(AFTER);
      assertThat(withoutStaleRow(saved, host.runFrom(SAVED_AT, pipeline)))
          .isEqualTo(PlanHost.rowsFrom(SAVED_AT, plan));
    }
  }

  @ParameterizedTest
  @MethodSource("saved")
  void shardsGoOnToTheSameRows(Saved saved) {
    for (Plan plan : plansOf(saved)) {
      PlanHost host = new PlanHost(plan);
      Pipeline pipeline = host.newPipeline(plan);
      for (int shard = 0; shard < Operator.SHARDS; shard++) {
        pipeline.restore(
            shard, Format1Operators.convert(plan.root(), shard, saved.shards.get(shard)));
      }

      assertThat(withoutStaleRow(saved, host.runFrom(SAVED_AT, pipeline)))
          .isEqualTo(PlanHost.rowsFrom(SAVED_AT, plan));
    }
  }

  @Test
  void theShardOfOtherOperatorsIsRefused() throws IOException {
    byte[] ofLimit = saved().get(0).shards.get(0);
    Plan none = PlanHost.plan("SELECT STREAM k FROM s");
    Plan more = PlanHost.plan("SELECT STREAM k, COUNT(*) FROM s GROUP BY k LIMIT 3");

    assertThatThrownBy(() -> Format1Operators.convert(none.root(), 0, ofLimit))
        .hasMessageContaining("other operators");
    assertThatThrownBy(() -> Format1Operators.convert(more.root(), 0, ofLimit))
        .hasMessageContaining("fewer operators");
  }
}
