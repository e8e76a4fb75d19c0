package io.sluice.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.operator.Operator;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.Plan;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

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

  private static Plan shipped(Plan plan) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(plan);
    }
    return (Plan) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }
}
