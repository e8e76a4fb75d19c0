package io.sluice.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.operator.Operator;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.Plan;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A plan gives the same rows when it is sent elsewhere, with its state, in the middle of its input.
 */
class ShippedPlanTest {
  @ParameterizedTest
  @MethodSource("io.sluice.planner.PlanHost#statefulQueries")
  void rowsAreTheSameWhereverItMoves(String sql) throws Exception {
    Plan plan = PlanHost.plan(sql);

    assertThat(PlanHost.rowsFrom(0, plan)).hasSizeGreaterThan(10);
    for (int moveAt : List.of(1, 17, 41)) {
      PlanHost host = new PlanHost(plan);
      Pipeline from = host.runUntil(moveAt, plan);
      Pipeline to = host.newPipeline(shipped(plan));
      for (int shard = 0; shard < Operator.SHARDS; shard++) {
        to.restore(shard, from.snapshot(shard));
      }

      assertThat(host.runFrom(moveAt, to))
          .as("moved before event %d", moveAt)
          .isEqualTo(PlanHost.rowsFrom(moveAt, plan));
    }
  }

  @Test
  void fragmentsAreCompiledAgainWhereTheyArrive() throws Exception {
    Plan plan =
        PlanHost.plan(
            IntStream.range(-200, 200)
                .mapToObj(key -> "WHEN %d THEN x * %1$d".formatted(key))
                .collect(Collectors.joining(" ", "SELECT STREAM CASE v ", " ELSE w END FROM s")));

    assertThat(PlanHost.rowsFrom(0, shipped(plan)))
        .hasSizeGreaterThan(10)
        .isEqualTo(PlanHost.rowsFrom(0, plan));
  }

  /** These statistics round, so their last bits depend on the order in which parts are merged. */
  @ParameterizedTest
  @ValueSource(strings = {"s#groupwin(k)#length(7)", "s#length(20)", "s#time(200 msec)"})
  void aRowLeavesWithTheValuesThatItEnteredWith(String window) {
    Plan plan =
        PlanHost.plan(
            "SELECT IRSTREAM * FROM (SELECT k, COVAR_POP(x, v), REGR_SLOPE(x, w) FROM %s GROUP BY k)"
                .formatted(window));
    for (int moveAt = 20; moveAt < 50; moveAt += 3) {
      PlanHost host = new PlanHost(plan);
      Pipeline pipeline = host.runUntil(moveAt, plan);
      List<String> changes = new ArrayList<>(host.rows());
      // The second move finds the groups as the first one left them.
      for (Plan next : List.of(plan, PlanRewrites.unfused(plan))) {
        Pipeline from = pipeline;
        pipeline = host.newPipeline(next);
        for (int shard = 0; shard < Operator.SHARDS; shard++) {
          pipeline.restore(shard, from.snapshot(shard));
        }
      }
      changes.addAll(host.runFrom(moveAt, pipeline));

      assertThat(
              changes.stream()
                  .filter(row -> row.startsWith("-"))
                  .map(row -> "+" + row.substring(1))
                  .toList())
          .hasSizeGreaterThan(50)
          .isSubsetOf(changes);
    }
  }

  private static Plan shipped(Plan plan) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(plan);
    }
    return (Plan) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }
}
