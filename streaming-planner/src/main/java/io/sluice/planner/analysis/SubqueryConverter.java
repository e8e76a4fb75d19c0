package io.sluice.planner.analysis;

import com.google.common.collect.ImmutableList;
import io.sluice.planner.function.ArgumentOperator;
import io.sluice.planner.function.SubqueryOperator;
import io.sluice.planner.limit.OperatorChains;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.RepeatUnion;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.validate.AggregatingScope;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Converts a query to algebra, and each subquery in an expression to a {@link SubqueryOperator}.
 * Calcite's own correlation variables lose their columns beside aggregates and in joins.
 */
final class SubqueryConverter extends SqlToRelConverter {
  /** A subquery that is being converted, and what it has read so far of the query around it. */
  private static final class Open {
    final int binding;
    final Blackboard around;
    final List<RexNode> arguments = new ArrayList<>();

    Open(int binding, Blackboard around) {
      this.binding = binding;
      this.around = around;
    }
  }

  private final Deque<Open> open = new ArrayDeque<>();

  /** The SELECTs whose expressions now read groups, and no longer the rows of their FROM. */
  private final Set<Blackboard> grouped = new HashSet<>();

  private int nextBinding;
  private int recursiveUnions;
  private @Nullable SqlNode lastConverted;

  SubqueryConverter(
      SqlValidator validator, CalciteCatalogReader reader, RelOptCluster cluster, Config config) {

    super(
        (rowType, text, schemaPath, viewPath) -> {
          throw new IllegalStateException("The catalog has no views");
        },
        validator,
        reader,
        cluster,
        new Convertlets(),
        config);
  }

  @Override
  protected @Nullable RexNode convertExtendedExpression(SqlNode node, Blackboard board) {
    Planning.count(1);
    if (node instanceof SqlIdentifier name) {
      return open.isEmpty() ? null : argument(name, board);
    }
    return switch (node.getKind()) {
      case SCALAR_QUERY -> value((SqlCall) node, SubqueryOperator.Use.SCALAR, board);
      case EXISTS -> value((SqlCall) node, SubqueryOperator.Use.EXISTS, board);
      case ARRAY_QUERY_CONSTRUCTOR, MULTISET_QUERY_CONSTRUCTOR ->
          value((SqlCall) node, SubqueryOperator.Use.ARRAY, board);
      case IN, NOT_IN, SOME, ALL ->
          ((SqlCall) node).operand(1) instanceof SqlNodeList
              ? null
              : quantified((SqlCall) node, board);
      case UNIQUE, MAP_QUERY_CONSTRUCTOR, CURSOR ->
          throw SqlText.unsupported(
              node.getParserPosition(),
              "a subquery stands for a value, or follows EXISTS, IN, ANY, ALL or ARRAY");
      default -> null;
    };
  }

  @Override
  protected RelNode createAggregate(
      Blackboard board,
      ImmutableBitSet groupSet,
      ImmutableList<ImmutableBitSet> groupSets,
      List<org.apache.calcite.rel.core.AggregateCall> calls) {
    grouped.add(board);
    return super.createAggregate(board, groupSet, groupSets, calls);
  }

  @Override
  protected RelNode convertSetOp(SqlCall call) {
    RelNode converted = super.convertSetOp(call);
    if (!(converted instanceof LogicalUnion union)) {
      return converted;
    }
    List<RelNode> arms = new ArrayList<>();
    for (int side = 0; side < 2; side++) {
      RelNode input = union.getInput(side);
      arms.addAll(OperatorChains.isLink(call.operand(side)) ? input.getInputs() : List.of(input));
    }
    return arms.size() == 2 ? union : LogicalUnion.create(arms, true);
  }

  @Override
  protected RelRoot convertQueryRecursive(
      SqlNode query, boolean top, @Nullable RelDataType targetRowType) {
    RelRoot root = super.convertQueryRecursive(query, top, targetRowType);
    if (query.getKind() == SqlKind.UNION && root.rel instanceof RepeatUnion) {
      recursiveUnions++;
    }
    lastConverted = query;
    return root;
  }

  /**
   * Once the body is converted, Calcite asserts that its types are those which it has validated.
   */
  @Override
  public RelRoot convertWith(SqlWith with, boolean top) {
    int before = recursiveUnions;
    try {
      return super.convertWith(with, top);
    } catch (AssertionError e) {
      if (with.body.equals(lastConverted) && recursiveUnions > before) {
        throw SqlNodes.invalid(
            with,
            "a column of WITH RECURSIVE gets a wider type at each step; CAST it to one type on both"
                + " sides of UNION");
      }
      throw e;
    }
  }

  private RexNode value(SqlCall call, SubqueryOperator.Use use, Blackboard board) {
    return subquery(call, use, SqlStdOperatorTable.EQUALS, List.of(), board);
  }

  /** ALL holds where the opposite holds for none. */
  private RexNode quantified(SqlCall call, Blackboard board) {
    boolean all = call.getKind() == SqlKind.NOT_IN || call.getKind() == SqlKind.ALL;
    SqlKind comparison = SqlKind.EQUALS;
    if (call.getOperator() instanceof SqlQuantifyOperator quantifier) {
      comparison = all ? quantifier.comparisonKind.negateNullSafe() : quantifier.comparisonKind;
    }
    SqlNode left = call.operand(0);
    List<SqlNode> tested =
        left.getKind() == SqlKind.ROW ? ((SqlCall) left).getOperandList() : List.of(left);
    if (!call.operand(1).isA(SqlKind.QUERY)
        || (tested.size() > 1 && comparison != SqlKind.EQUALS)) {
      throw SqlText.unsupported(
          call.getParserPosition(), "ANY and ALL compare one value with a subquery or a list");
    }
    RexNode some =
        subquery(
            call,
            SubqueryOperator.Use.SOME,
            RelOptUtil.op(comparison, SqlStdOperatorTable.EQUALS),
            tested.stream().map(board::convertExpression).toList(),
            board);
    return all ? rexBuilder.makeCall(SqlStdOperatorTable.NOT, some) : some;
  }

  private RexNode subquery(
      SqlCall call,
      SubqueryOperator.Use use,
      SqlOperator comparison,
      List<RexNode> tested,
      Blackboard board) {
    SqlNode query = Util.last(call.getOperandList());
    Open subquery = new Open(nextBinding++, board);
    open.push(subquery);
    RelNode rows = convertQueryRecursive(query, false, null).project();
    open.pop();
    if (use == SubqueryOperator.Use.ARRAY && rows.getRowType().getFieldCount() > 1) {
      throw SqlText.unsupported(
          query.getParserPosition(), "the subquery of ARRAY must give one column; use ROW(...)");
    }
    RelDataType type = board.getValidator().deriveType(board.scope, call);
    SubqueryOperator.Definition definition =
        new SubqueryOperator.Definition(
            subquery.binding,
            rows,
            use,
            comparison,
            comparison.getKind() == SqlKind.NOT_EQUALS || call.getKind() == SqlKind.ALL,
            tested.size());
    return rexBuilder.makeCall(
        type,
        new SubqueryOperator(definition, type),
        Stream.concat(tested.stream(), subquery.arguments.stream()).toList());
  }

  /** Null if the name is of the innermost subquery's own FROM. */
  private @Nullable RexNode argument(SqlIdentifier name, Blackboard board) {

    SqlQualified column = board.scope.fullyQualify(name);
    Open subquery = open.element();
    SqlValidatorNamespace table = tableOf(column, board);
    if (table == null || !table.equals(tableOf(column, subquery.around))) {
      return null;
    }
    open.pop();
    RexNode value = subquery.around.convertExpression(column.identifier);
    open.push(subquery);
    if (value instanceof RexInputRef
        && grouped.contains(subquery.around)
        && subquery.around.scope.getNode() instanceof SqlSelect select
        && board.getValidator().getSelectScope(select) instanceof AggregatingScope groups) {
      // The validator does not look into subqueries for this.
      groups.checkAggregateExpr(column.identifier, true);
    }
    if (!subquery.arguments.contains(value)) {
      subquery.arguments.add(value);
    }
    return rexBuilder.makeCall(
        new ArgumentOperator(subquery.binding, subquery.arguments.indexOf(value), value.getType()));
  }

  private static @Nullable SqlValidatorNamespace tableOf(SqlQualified column, Blackboard board) {
    SqlValidatorScope.ResolvedImpl found = new SqlValidatorScope.ResolvedImpl();
    if (!column.prefix().isEmpty()) {
      board.scope.resolve(
          column.prefix(), board.getValidator().getCatalogReader().nameMatcher(), false, found);
    }
    return found.count() == 1 ? found.only().namespace : null;
  }
}
