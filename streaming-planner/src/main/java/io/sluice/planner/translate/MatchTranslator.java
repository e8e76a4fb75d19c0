package io.sluice.planner.translate;

import io.sluice.core.pattern.Formula;
import io.sluice.core.pattern.PatternSpec;
import io.sluice.core.pattern.Term;
import io.sluice.core.spi.Field;
import io.sluice.planner.codegen.CalcCompiler;
import io.sluice.planner.codegen.ExpressionText;
import io.sluice.planner.function.MatchDefinition;
import io.sluice.planner.function.MatchOperator;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.runtime.MatchProgram;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Plans a MATCH_RECOGNIZE. PREV becomes a LAG ahead of the pattern's operator. That gives the terms
 * that the measures read, and the measures are an ordinary projection of those.
 */
final class MatchTranslator {
  private final Relation input;
  private final RexCall clause;
  private final MatchDefinition definition;
  private final List<RexNode> partition;
  private final OperatorInputs inputs = new OperatorInputs();

  /** Expressions over columns that hold some terms. */
  private final class Terms {
    final List<Term> terms = new ArrayList<>();
    final List<Field> fields = new ArrayList<>();

    /** A column with no marker is one that ALL ROWS PER MATCH passes on. */
    List<RexNode> read(List<RexNode> expressions) {
      return Expressions.replace(
          expressions,
          expression -> {
            if (expression instanceof RexCall call
                && call.getOperator() instanceof MatchOperator marker) {
              return read(marker.reading(), call);
            }
            return expression instanceof RexInputRef
                ? add(new Term.Current(column(expression, 0)), name(expression), expression)
                : null;
          });
    }

    private RexNode read(MatchOperator.Reading reading, RexCall call) {
      if (reading instanceof MatchOperator.Aggregation aggregation) {
        return aggregate(aggregation, call.getOperands());
      }
      if (!(reading instanceof MatchOperator.Value value)) {
        return add(new Term.MatchNumber(), "MATCH_NUMBER()", call);
      }
      boolean classifier = call.getOperands().isEmpty();
      int column = classifier ? Term.CLASSIFIER : column(call.getOperands().get(0), value.back());
      MatchOperator.Row row = value.row();
      return add(
          row == null
              ? new Term.Current(column)
              : new Term.Navigation(
                  row.variables(), row.fromFirst(), row.offset(), column, row.isFinal()),
          classifier ? "CLASSIFIER()" : name(call.getOperands().get(0)),
          call);
    }

    private RexNode aggregate(MatchOperator.Aggregation aggregation, List<RexNode> operands) {
      Terms ofRow = new Terms();
      List<RexNode> read = ofRow.read(operands);
      OperatorInputs arguments = new OperatorInputs();
      PlannedAggregate planned =
          PlannedAggregate.of(
              aggregation.function(),
              Util.skipLast(read),
              aggregation.distinct(),
              Util.last(read),
              arguments);
      Formula formula = ofRow.formula(List.of(), arguments.columns());
      Term term =
          new Term.Aggregate(
              aggregation.variables(), planned.call(), formula, aggregation.isFinal());
      return planned.result().apply(add(term, planned.call().resultField(formula.outputs())));
    }

    private RexNode add(Term term, String name, RexNode typed) {
      return add(term, new Field(name, SluiceTypeFactory.toSluice(typed.getType())));
    }

    private RexNode add(Term term, Field field) {
      if (!terms.contains(term)) {
        terms.add(term);
        fields.add(field);
      }
      return Expressions.input(terms.indexOf(term), field.type());
    }

    Formula formula(List<RexNode> conditions, List<RexNode> outputs) {
      ExpressionText text = new ExpressionText(fields);
      CalcSpec calc = CalcCompiler.compile(List.copyOf(fields), conditions, outputs);
      return new Formula(
          List.copyOf(terms),
          List.copyOf(fields),
          new MatchProgram(calc),
          outputs.stream()
              .map(value -> new Field(text.of(value), SluiceTypeFactory.toSluice(value.getType())))
              .toList(),
          calc.derivations());
    }
  }

  private MatchTranslator(Relation input, RexCall clause) {
    this.input = input;
    this.clause = clause;
    definition = (MatchDefinition) clause.getOperator();
    partition = definition.partition(clause.getOperands()).stream().map(input::resolve).toList();
  }

  /** Whether these are the conditions of the SELECT that stands for a MATCH_RECOGNIZE. */
  static boolean isMatch(List<RexNode> conditions) {
    return conditions.size() == 1
        && conditions.get(0) instanceof RexCall call
        && call.getOperator() instanceof MatchDefinition;
  }

  /** The {@code input} translates what the SELECT reads from. */
  static Relation translate(
      Function<Demand, Relation> input, RexNode clause, List<RexNode> measures, long stateTtl) {
    Demand demand =
        Demand.inside(Expressions.inputsOf(Expressions.concat(List.of(clause), measures)));
    return new MatchTranslator(WindowTranslator.close(input.apply(demand)), (RexCall) clause)
        .plan(measures, stateTtl);
  }

  private Relation plan(List<RexNode> measures, long stateTtl) {
    checkInput();
    MatchDefinition.Shape shape = definition.shape();
    List<Integer> keys = inputs.addAll(partition);
    List<PatternSpec.Variable> variables = new ArrayList<>();
    for (RexNode condition : definition.conditions(clause.getOperands())) {
      variables.add(
          new PatternSpec.Variable(shape.variables().get(variables.size()), formula(condition)));
    }
    Terms measured = new Terms();
    List<RexNode> columns = measured.read(measures);

    Relation lagged = OverTranslator.apply(input.select(inputs.columns()), Map.of(), stateTtl);
    RowSource.Planned rows = lagged.compute(lagged.columns());
    PatternSpec operator =
        new PatternSpec(
            rows.fields(),
            keys,
            shape.automaton(),
            List.copyOf(variables),
            shape.skip(),
            shape.within(),
            shape.allRows(),
            shape.showsTimeouts(),
            List.copyOf(measured.terms),
            List.copyOf(measured.fields));
    Map<Integer, ColumnRole> roles = new HashMap<>();
    for (int column = 0; column < measured.terms.size(); column++) {
      if (isTimeOfResult(measured.terms.get(column), rows)) {
        roles.put(column, ColumnRole.TIME);
      }
    }
    return Relation.of(
        new RowSource.Planned(
            rows.feeding(operator), operator.outputFields(), roles, rows.traits().resultsOf(null)),
        columns);
  }

  private void checkInput() {
    Traits traits = input.source().traits();
    traits.refuseChanging(definition.position(), "MATCH_RECOGNIZE");
    ColumnRole order = input.role(input.resolve(clause.getOperands().get(0)));
    if (order != ColumnRole.TIME && !traits.identifiesWindow(order)) {
      throw SqlText.unsupported(
          definition.position(),
          "the ORDER BY of MATCH_RECOGNIZE must be " + WindowTranslator.timeAdvice(traits));
    }
  }

  private @Nullable Formula formula(RexNode condition) {
    if (condition.isAlwaysTrue()) {
      return null;
    }
    Terms terms = new Terms();
    return terms.formula(terms.read(RowTranslator.conjuncts(condition)), List.of());
  }

  /** The operator's input column that holds the value from so many rows back. */
  private int column(RexNode value, long back) {
    RexNode resolved = input.resolve(value);
    if (back == 0) {
      return inputs.add(resolved);
    }
    OverMarker lag =
        new OverMarker(new OverMarker.Lag(back, false), 1, List.of(), false, definition.position());
    return inputs.add(
        Expressions.REX.makeCall(
            SluiceTypeFactory.INSTANCE.toCalcite(SluiceTypeFactory.toSluice(value.getType())),
            lag,
            Expressions.concat(List.of(resolved, Expressions.REX.makeLiteral(true)), partition)));
  }

  private String name(RexNode value) {
    return new ExpressionText(input.source().fields()).of(input.resolve(value));
  }

  private boolean isTimeOfResult(Term term, RowSource rows) {
    if (term instanceof Term.Current current) {
      return rows.role(current.column()) == ColumnRole.TIME;
    }
    return term instanceof Term.Navigation last
        && !definition.shape().allRows()
        && !definition.shape().showsTimeouts()
        && !last.fromFirst()
        && last.offset() == 0
        && rows.role(last.column()) == ColumnRole.TIME
        && definition.shape().automaton().alwaysEndsIn(last.variables());
  }
}
