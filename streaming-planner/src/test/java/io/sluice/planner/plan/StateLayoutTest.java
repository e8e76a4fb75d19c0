package io.sluice.planner.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.lookup.LookupSpec;
import io.sluice.core.operator.LimitSpec;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.planner.PlanHost;
import io.sluice.planner.PlanRewrites;
import io.sluice.planner.stage.StagedPlan;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class StateLayoutTest {
  private static final int SAVED_AT = 41;

  /** Views that need clocks or tables in storage, which {@link PlanHost} does not have. */
  private static final List<String> VIEWS =
      List.of(
          "SELECT k, AVG(x) FROM s WHERE ts > NOW() - INTERVAL '5' MINUTE GROUP BY k",
          "SELECT k, NOW() FROM s GROUP BY k HAVING MAX(ts) < NOW() - INTERVAL '1' MINUTE",
          "SELECT k, COUNT(*) FILTER (WHERE v > UNIX_SECONDS(NOW()) - 300) FROM s GROUP BY k",
          "SELECT k, SUM(w) FROM retimed GROUP BY k, TUMBLINGWINDOW(ms, 70)",
          "SELECT n, COUNT(*) FROM s JOIN kept ON s.k = kept.k GROUP BY n",
          "SELECT v, n FROM s#length(5) LEFT JOIN kept ON s.k = kept.k");

  @ParameterizedTest
  @MethodSource("io.sluice.planner.PlanHost#statefulQueries")
  void statelessOperatorsAndFastPathsMayComeAndGo(String sql) {
    Plan plan = PlanHost.plan(sql);

    for (Plan other : List.of(PlanRewrites.padded(plan), PlanRewrites.unfused(plan))) {
      assertThat(StateLayout.of(other.root())).isEqualTo(StateLayout.of(plan.root()));
      assertGoesOn(plan, other);
      assertGoesOn(other, plan);
    }
  }

  @ParameterizedTest
  @MethodSource("io.sluice.planner.PlanHost#statefulQueries")
  void everyLabelMayChange(String sql) throws Exception {
    Plan plan = PlanHost.plan(sql);
    Plan other = new Plan(plan.columns(), relabelled(plan.root()), plan.streams(), plan.changing());

    assertThat(other.root()).isNotEqualTo(plan.root());
    assertGoesOn(plan, other);
  }

  @ParameterizedTest
  @CsvFileSource(resources = "rewritten.csv", delimiter = '|', quoteCharacter = '`')
  void aRewrittenQueryGoesOn(String sql, String text, String replacement) {
    Plan plan = PlanHost.plan(sql);

    assertThat(sql).contains(text);
    assertGoesOn(plan, PlanHost.plan(sql.replace(text, replacement)));
  }

  @ParameterizedTest
  @CsvFileSource(resources = "refused.csv", delimiter = '|', quoteCharacter = '`')
  void stateThatWouldBeMisreadIsRefused(
      String sql, String text, String replacement, String reason) {
    Plan plan = PlanHost.plan(sql);
    Plan other = PlanHost.plan(sql.replace(text, replacement));

    assertThatThrownBy(() -> moved(plan, other, new PlanHost(plan)))
        .isInstanceOf(SluiceException.class)
        .hasMessageEndingWith(reason);
    assertThat(StateLayout.of(other.root()).digest())
        .isNotEqualTo(StateLayout.of(plan.root()).digest());
  }

  @Test
  void anEarlierVersionFitsAndALaterOneDoesNot() {
    StateLayout first = StateLayout.of(PlanHost.plan("SELECT STREAM DISTINCT k FROM s").root());
    StateDescriptor state = first.states().get(0);
    StateLayout second =
        new StateLayout(List.of(new StateDescriptor(state.id(), state.kind(), 2, state.parts())));

    assertThat(second.misfit(first)).isEmpty();
    assertThat(second.digest()).isEqualTo(first.digest());
    assertThat(first.misfit(second))
        .hasValue(
            "the state of the operator grouping(s) has version 2, and this release reads up to"
                + " version 1");
  }

  @Test
  void aStageHasOnlyItsOwnStatesUnderTheirIdsInTheWholePlan() {
    Plan plan =
        PlanHost.plan(
            "SELECT STREAM total, COUNT(*) FROM (SELECT k, SUM(v) AS total FROM s GROUP BY k,"
                + " TUMBLINGWINDOW(ms, 70)) GROUP BY total");
    List<StateDescriptor> all = StateLayout.of(plan.root()).states();
    Stage last = StagedPlan.of(plan, List.of()).last();

    assertThat(all).hasSize(2);
    assertThat(StateLayout.of(last.root()).states()).containsExactly(all.get(0));
    assertThat(StateLayout.of(last.exchanges().get(0).from().root()).states())
        .containsExactly(all.get(1));
  }

  @Test
  void anOperatorWhoseSpecDeclaresNoStateIsNotSavedWithoutIt() {
    record Forgetful() implements OperatorSpec {
      @Override
      public Operator create(OperatorContext context, Receiver output) {
        return new LimitSpec(0, 1).create(context, output);
      }

      @Override
      public boolean usesTime() {
        return false;
      }

      @Override
      public Lineage describe(List<Lineage> inputs) {
        return inputs.get(0);
      }

      @Override
      public String explain() {
        return "Forgetful";
      }
    }
    Plan plan = PlanHost.plan("SELECT STREAM k FROM s").through(new Forgetful());

    assertThatThrownBy(() -> new PlanHost(plan).newPipeline(plan).write(new StateWriter()))
        .hasMessage("The operators have 1 states, and their specs declare 0");
  }

  /** A line that changes here stops users' stored queries, unless they are migrated. */
  @Test
  void layoutsAreThoseThatWereReleased() throws IOException {
    StringBuilder text = new StringBuilder();
    PlanHost.statefulQueries().forEach(sql -> describe(sql, PlanHost.plan(sql), text));
    VIEWS.forEach(sql -> describe(sql, PlanHost.planView(sql), text));
    assertThat(getClass().getResourceAsStream("layouts.txt")).hasContent(text.toString());
  }

  private static void describe(String sql, Plan plan, StringBuilder text) {
    text.append(sql).append('\n');
    for (StateDescriptor state : StateLayout.of(plan.root()).states()) {
      text.append("  %s %s\n".formatted(state.id(), state.parts()));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"A{3} B{5}", "A* B+? A? B{2,} A{1,4}", "(A | B)+ (A B)* {- A -} PERMUTE(A, B)"})
  void explainShowsThePattern(String pattern) {
    Plan plan =
        PlanHost.plan(
            "SELECT STREAM * FROM s MATCH_RECOGNIZE (ORDER BY ts MEASURES A.v AS v PATTERN (%s) DEFINE B AS v > 1)"
                .formatted(pattern));

    assertThat(String.join("\n", plan.explain())).contains("Match the pattern (" + pattern + ")");
  }

  private static void assertGoesOn(Plan saving, Plan restoring) {
    PlanHost host = new PlanHost(restoring);

    assertThat(host.runFrom(SAVED_AT, moved(saving, restoring, host)))
        .hasSizeGreaterThan(3)
        .isEqualTo(PlanHost.rowsFrom(SAVED_AT, restoring));
  }

  private static Pipeline moved(Plan saving, Plan restoring, PlanHost host) {
    Pipeline from = new PlanHost(saving).runUntil(SAVED_AT, saving);
    StateWriter out = new StateWriter();
    from.layout().write(out);
    from.write(out);
    out.writeText("what follows");

    StateReader in = new StateReader(out.toParts());
    StateLayout saved = StateLayout.read(in);
    assertThat(saved).isEqualTo(from.layout());
    Pipeline to = host.newPipeline(restoring);
    to.read(saved, in);
    assertThat(in.readText()).isEqualTo("what follows");
    return to;
  }

  private static PlanNode relabelled(PlanNode node) throws Exception {
    if (!(node instanceof PlanNode.Step step)) {
      return node;
    }
    List<PlanNode> inputs = new ArrayList<>();
    for (PlanNode input : step.inputs()) {
      inputs.add(relabelled(input));
    }
    return new PlanNode.Step((OperatorSpec) withOtherLabels(step.operator()), inputs);
  }

  /** Renames the columns and changes the text in a spec. A table's columns keep their names. */
  private static Object withOtherLabels(Object value) throws Exception {
    if (value instanceof Field field) {
      return new Field("other " + field.name(), field.type());
    }
    if (value instanceof List<?> list) {
      List<Object> all = new ArrayList<>();
      for (Object element : list) {
        all.add(withOtherLabels(element));
      }
      return all;
    }
    if (!(value instanceof Record) || value instanceof DataType || value instanceof LookupSpec) {
      return value;
    }
    List<Object> values = new ArrayList<>();
    RecordComponent[] components = value.getClass().getRecordComponents();
    for (RecordComponent component : components) {
      boolean isText = List.of("explain", "text").contains(component.getName());
      values.add(isText ? "other" : withOtherLabels(component.getAccessor().invoke(value)));
    }
    return value
        .getClass()
        .getConstructor(
            Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new))
        .newInstance(values.toArray());
  }
}
