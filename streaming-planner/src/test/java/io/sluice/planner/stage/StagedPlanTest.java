package io.sluice.planner.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.layout.StateDescriptor;
import io.sluice.planner.PlanHost;
import io.sluice.planner.PlanRewrites;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.StateLayout;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.MethodSource;

class StagedPlanTest {
  private static final String TOTALS =
      "SELECT STREAM k, SUM(part) FROM (SELECT k, SUM(v) AS part FROM s GROUP BY k,"
          + " TUMBLINGWINDOW(ss, 10)) GROUP BY k";

  @ParameterizedTest
  @MethodSource("io.sluice.planner.PlanHost#statefulQueries")
  void statelessOperatorsAreNoPartOfTheLayout(String sql) {
    Plan plan = PlanHost.plan(sql);

    for (List<Integer> key : List.of(List.<Integer>of(), List.of(0))) {
      assertThat(StagedPlan.of(PlanRewrites.padded(plan), key).layout())
          .isEqualTo(StagedPlan.of(plan, key).layout());
    }
  }

  @ParameterizedTest
  @CsvFileSource(
      resources = "/io/sluice/planner/plan/rewritten.csv",
      delimiter = '|',
      quoteCharacter = '`')
  void aRewrittenQueryKeepsItsDigest(String sql, String text, String replacement) {
    assertThat(layout(sql.replace(text, replacement)).digest()).isEqualTo(layout(sql).digest());
  }

  @ParameterizedTest
  @CsvFileSource(
      resources = "/io/sluice/planner/plan/refused.csv",
      delimiter = '|',
      quoteCharacter = '`')
  void stateThatWouldBeMisreadIsRefused(String sql, String text, String replacement) {
    StateLayout changed = layout(sql.replace(text, replacement));

    assertThat(changed.misfit(layout(sql))).isPresent();
    assertThat(changed.digest()).isNotEqualTo(layout(sql).digest());
  }

  @Test
  void streamsAndTheChangesThatASinkHoldsAreState() {
    assertThat(layout("SELECT STREAM k FROM t").misfit(layout("SELECT STREAM k FROM s")))
        .hasValue("no state was saved for the operator source(t)");
    assertThat(
            layout("SELECT STREAM k, x FROM s", 0).misfit(layout("SELECT STREAM k, v FROM s", 0)))
        .hasValue("the operator sink() has changed its column types");
    assertThat(
            layout("SELECT STREAM v, w FROM s", 1).misfit(layout("SELECT STREAM v, w FROM s", 0)))
        .hasValue("the operator sink() has changed its key");
  }

  /** The digest is in the uids of users' savepoints, which a change here would refuse. */
  @Test
  void theDigestIsFixed() {
    assertThat(layout(TOTALS, 0).states())
        .extracting(StateDescriptor::id)
        .containsExactly(
            "source(s)",
            "grouping(window-aggregate(s)) in stage 1",
            "window-aggregate(s) in stage 1",
            "sink()");
    assertThat(layout(TOTALS, 0).digest()).isEqualTo("9473a7afeceb2e356d87b93b");
  }

  private static StateLayout layout(String sql, Integer... sinkKey) {
    return StagedPlan.of(PlanHost.plan(sql), List.of(sinkKey)).layout();
  }
}
