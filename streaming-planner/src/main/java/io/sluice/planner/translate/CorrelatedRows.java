package io.sluice.planner.translate;

import io.sluice.core.join.Join;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.function.ArgumentOperator;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * A subquery's rows, taken apart into what is the same for every outer row, and expressions that
 * read that row. The expressions number the {@code operands} of the subquery's call first, and then
 * the columns of the common rows.
 *
 * @param operands a reference to each
 */
record CorrelatedRows(
    List<RexNode> operands, Common common, List<RexNode> conditions, List<RexNode> columns) {
  private static final Set<SqlKind> ORDERS =
      Set.of(
          SqlKind.LESS_THAN,
          SqlKind.LESS_THAN_OR_EQUAL,
          SqlKind.GREATER_THAN,
          SqlKind.GREATER_THAN_OR_EQUAL);

  /** Plans the common rows that meet some conditions. */
  interface Common {
    Relation plan(List<RexNode> conditions, ImmutableBitSet needed);
  }

  /** Takes apart the subquery of one call. */
  record Splitter(
      BiFunction<RelNode, Demand, Relation> inputs, List<RexNode> operands, int testedCount) {
    CorrelatedRows rowsOf(RelNode rel) {
      if (!readsArguments(rel)) {
        FromTranslator from = new FromTranslator(inputs, StateTtl.FOREVER);
        return whole(rel, (conditions, needed) -> from.translate(rel, conditions, needed, null));
      }
      if (rel instanceof Aggregate grouping && grouping.getGroupCount() > 0) {
        return grouped(grouping, rowsOf(grouping.getInput()));
      }
      if (!(rel instanceof Project || rel instanceof Filter)) {
        throw refusal();
      }
      return above(rel, rowsOf(rel.getInput(0)));
    }

    /** The projections and filters above an aggregate, as expressions of its results. */
    CorrelatedRows resultsOf(RelNode rel) {
      return rel instanceof Aggregate
          ? whole(rel, (conditions, needed) -> inputs.apply(rel, Demand.inside(needed)))
          : above(rel, resultsOf(rel.getInput(0)));
    }

    private CorrelatedRows whole(RelNode rel, Common common) {
      List<RexNode> columns = List.copyOf(Expressions.REX.identityProjects(rel.getRowType()));
      return new CorrelatedRows(
          operands, common, List.of(), RexUtil.shift(columns, operands.size()));
    }

    private CorrelatedRows above(RelNode rel, CorrelatedRows below) {
      if (rel instanceof Project project) {
        return new CorrelatedRows(
            operands, below.common, below.conditions, over(below, project.getProjects()));
      }
      List<RexNode> own = over(below, RowTranslator.conjuncts(((Filter) rel).getCondition()));
      return new CorrelatedRows(
          operands, below.common, Expressions.concat(below.conditions, own), below.columns);
    }

    private List<RexNode> over(CorrelatedRows below, List<RexNode> expressions) {
      if (!expressions.stream().allMatch(FromTranslator::isPlain)
          || !Expressions.find(expressions, Expressions.ROWTIME::equals).isEmpty()) {
        throw refusal();
      }
      return Expressions.replace(
          expressions,
          part -> {
            if (part instanceof RexCall call
                && call.getOperator() instanceof ArgumentOperator argument) {
              return operands.get(testedCount + argument.index());
            }
            return part instanceof RexInputRef column ? below.columns.get(column.getIndex()) : null;
          });
    }

    /** An equality below a GROUP BY holds above it, once its column is one more key. */
    private CorrelatedRows grouped(Aggregate grouping, CorrelatedRows below) {
      List<RexNode> correlations = below.correlations();
      List<JoinPredicates.Equality> equalities = below.equalitiesAmong(correlations);
      if (equalities.size() < correlations.size() || below.readsOuterRow(below.columns)) {
        throw refusal();
      }
      int first = operands.size();
      int width = below.columns.size();
      List<JoinKeys> keys =
          equalities.stream().map(each -> JoinKeys.ofFinite(each.left(), each.right())).toList();
      List<RexNode> given =
          Expressions.concat(
              RexUtil.shift(below.columns, -first), keys.stream().map(JoinKeys::right).toList());
      Aggregate byKeys =
          grouping.copy(
              grouping.getTraitSet(),
              LogicalValues.createEmpty(
                  grouping.getCluster(),
                  RexUtil.createStructType(SluiceTypeFactory.INSTANCE, given)),
              grouping.getGroupSet().union(ImmutableBitSet.range(width, given.size())),
              null,
              grouping.getAggCallList());
      CorrelatedRows groups =
          whole(
              byKeys,
              (conditions, needed) -> {
                Relation rows = below.commonRows(Expressions.inputsOf(given));
                Relation results =
                    AggregateTranslator.translate(
                        byKeys,
                        rows.select(Expressions.resolve(given, rows.columns())),
                        Demand.inside(needed),
                        new Translator.Options(
                            ChangeSelectionSpec.IRSTREAM, false, StateTtl.FOREVER));
                for (RexNode condition : conditions) {
                  results = RowTranslator.filter(results, condition);
                }
                return results;
              });
      List<RexNode> columns = new ArrayList<>(groups.columns);
      List<RexNode> conditions = new ArrayList<>();
      for (JoinKeys key : keys) {
        conditions.add(
            Expressions.REX.makeCall(
                SqlStdOperatorTable.EQUALS, key.left(), columns.remove(grouping.getGroupCount())));
      }
      return new CorrelatedRows(operands, groups.common, conditions, columns);
    }
  }

  /** The aggregate with no GROUP BY whose one row the query gives, if it meets the conditions. */
  static Optional<Aggregate> totalOf(RelNode query) {
    if (query instanceof Project || query instanceof Filter) {
      return totalOf(query.getInput(0));
    }
    return query instanceof Aggregate total && total.getGroupCount() == 0
        ? Optional.of(total)
        : Optional.empty();
  }

  CorrelatedRows where(List<RexNode> more) {
    return new CorrelatedRows(operands, common, Expressions.concat(conditions, more), columns);
  }

  CorrelatedRows without(RexNode condition) {
    return new CorrelatedRows(
        operands,
        common,
        conditions.stream().filter(other -> !other.equals(condition)).toList(),
        columns);
  }

  /**
   * The condition as an order between a value of the outer row and a number or a time of the common
   * rows, over their own columns.
   */
  Optional<RexCall> asBound(RexNode condition) {
    return new JoinPredicates(List.of(), operands.size(), Join.Type.LEFT)
        .across(condition)
        .filter(call -> call.isA(ORDERS) && !varies(List.of(call)))
        .filter(
            call -> {
              RelDataType type = call.getOperands().get(1).getType();
              return SqlTypeUtil.isNumeric(type) || SqlTypeUtil.isDatetime(type);
            });
  }

  /** The conditions that must be tested for each outer row. */
  List<RexNode> correlations() {
    return conditions.stream().filter(condition -> readsOuterRow(List.of(condition))).toList();
  }

  /** The common rows that meet the other conditions; {@code needed} numbers their own columns. */
  Relation commonRows(ImmutableBitSet needed) {
    List<RexNode> own =
        conditions.stream().filter(condition -> !readsOuterRow(List.of(condition))).toList();
    return common.plan(RexUtil.shift(own, -operands.size()), needed);
  }

  /** Whether the rows for an outer row are all or none of those with its key. */
  boolean isKeyed() {
    List<RexNode> onPairs =
        correlations().stream()
            .filter(
                condition -> Expressions.inputsOf(List.of(condition)).length() > operands.size())
            .toList();
    return equalitiesAmong(onPairs).size() == onPairs.size() && !varies(onPairs);
  }

  List<JoinPredicates.Equality> equalitiesAmong(List<RexNode> tests) {
    return new JoinPredicates(tests, operands.size(), Join.Type.LEFT, test -> true).equalities();
  }

  /** The time and a random number are those of the outer row too. */
  boolean readsOuterRow(List<RexNode> expressions) {
    return Expressions.inputsOf(expressions).intersects(ImmutableBitSet.range(operands.size()))
        || varies(expressions);
  }

  private static boolean varies(List<RexNode> expressions) {
    return !Expressions.find(expressions, RowTranslator::isUnrepeatable).isEmpty();
  }

  /** As {@link #readsOuterRow}, for algebra. */
  private static boolean readsArguments(RelNode rel) {
    List<RexNode> own = List.of();
    if (rel instanceof Project project) {
      own = project.getProjects();
    } else if (rel instanceof Filter filter) {
      own = List.of(filter.getCondition());
    } else if (rel instanceof LogicalJoin join) {
      own = List.of(join.getCondition());
    }
    return Bindings.anyIn(own)
        || varies(own)
        || rel.getInputs().stream().anyMatch(CorrelatedRows::readsArguments);
  }

  private static SluiceException refusal() {
    return new SluiceException(
        ErrorCode.UNSUPPORTED_QUERY,
        "On a stream, a subquery can read the outer row only in its WHERE, HAVING and select list,"
            + " beside GROUP BY or DISTINCT only in equalities, and not together with a LIMIT,"
            + " UNION, OVER or time window; move the condition to WHERE, or write an aggregate such"
            + " as MAX, ARG_MAX or LAST_VALUE");
  }
}
