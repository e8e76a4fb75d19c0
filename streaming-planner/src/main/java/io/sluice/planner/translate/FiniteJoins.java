package io.sluice.planner.translate;

import io.sluice.core.join.Join;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.codegen.Fallibility;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.BiRel;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AsofJoin;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.RepeatUnion;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Plans the FROM of a plain SELECT: which sides are paired when, and where each condition goes. */
record FiniteJoins(
    FiniteInputs inputs, Bindings bindings, FiniteSubqueries subqueries, RowEstimates estimates) {
  /** One input of some inner joins, whose columns begin at {@code first} among all of theirs. */
  private record Table(RelNode rel, int first) {
    ImmutableBitSet columns() {
      return Translator.all(rel).shift(first);
    }
  }

  /**
   * The rows that meet the conditions.
   *
   * @param window the opening of an eKuiper window around the join, within which events pair
   */
  Relation translate(
      RelNode from,
      List<RexNode> where,
      ImmutableBitSet needed,
      Pushdown pushed,
      @Nullable RexCall window) {
    List<Table> tables = new ArrayList<>();
    List<RexNode> conditions = new ArrayList<>();
    flatten(from, 0, tables, conditions);
    conditions.addAll(
        tables.size() > 1 || Bindings.anyIn(where) ? withCommonFactors(where) : where);
    List<RexNode> asking = take(conditions, one -> FiniteSubqueries.anyIn(List.of(one)));
    List<RexNode> correlated = take(conditions, one -> Bindings.anyIn(List.of(one)));
    // A random number is drawn for each pair, and not once for all the pairs of a row.
    List<RexNode> drawn =
        take(conditions, one -> from instanceof BiRel && !RexUtil.isDeterministic(one));
    ImmutableBitSet used =
        needed
            .union(Expressions.inputsOf(Expressions.concat(asking, correlated)))
            .union(Expressions.inputsOf(drawn));
    Relation rows = innerJoins(from, tables, conditions, used, pushed.and(conditions), window);
    rows = drawn.isEmpty() ? rows : FiniteSelect.filter(rows, drawn);
    rows = bindings.join(rows.select(Expressions.onlyNeeded(rows.columns(), used)), correlated);
    for (RexNode condition : asking) {
      rows = subqueries.filter(rows, condition);
    }
    return rows;
  }

  private void flatten(RelNode rel, int first, List<Table> tables, List<RexNode> conditions) {
    if (rel instanceof LogicalJoin join && join.getJoinType() == JoinRelType.INNER) {
      flatten(join.getLeft(), first, tables, conditions);
      flatten(join.getRight(), first + width(join.getLeft()), tables, conditions);
      conditions.addAll(RexUtil.shift(conditionsOf(join.getCondition()), first));
    } else {
      tables.add(new Table(rel, first));
    }
  }

  private Relation innerJoins(
      RelNode from,
      List<Table> tables,
      List<RexNode> conditions,
      ImmutableBitSet needed,
      Pushdown pushed,
      @Nullable RexCall window) {
    if (tables.size() == 1) {
      return table(tables.get(0), conditions, needed, pushed, window);
    }
    Pushdown all = pushed.acrossEqualities(conditions);
    boolean bySize = estimates.decide(tables.stream().map(Table::rel).toList());
    List<Table> ordered =
        JoinOrder.of(
                tables.stream()
                    .map(
                        table ->
                            new JoinOrder.Input(
                                table.columns(), bySize ? estimates.of(table.rel) : 1))
                    .toList(),
                conditions)
            .stream()
            .map(tables::get)
            .toList();
    Table first = ordered.get(0);
    ImmutableBitSet joined = first.columns();
    List<RexNode> nulls =
        Expressions.onlyNeeded(
            Expressions.REX.identityProjects(from.getRowType()), ImmutableBitSet.of());
    Relation rows = table(first, conditions, needed, all.of(first.columns()), window);
    rows = rows.select(placed(nulls, first, rows.columns()));
    for (Table next : Util.skip(ordered)) {
      Relation right = table(next, conditions, needed, all.of(next.columns()), window);
      joined = joined.union(next.columns());
      List<RexNode> pair =
          placed(
              Expressions.REX.identityProjects(from.getRowType()),
              next,
              RexUtil.shift(Expressions.REX.identityProjects(next.rel.getRowType()), nulls.size()));
      List<RexNode> now = Expressions.resolve(takeWithin(conditions, joined), pair);
      List<RexNode> kept =
          Expressions.onlyNeeded(
              pair, needed.union(Expressions.inputsOf(conditions)).intersect(joined));
      rows =
          new FinitePairs(
                  Join.Type.INNER,
                  null,
                  window,
                  bySize ? FinitePairs.Smaller.RIGHT : FinitePairs.Smaller.UNKNOWN)
              .join(rows, right, now, Expressions.inputsOf(kept));
      rows = rows.select(Expressions.resolve(kept, rows.columns()));
    }
    return rows;
  }

  /**
   * With the factors that all branches of an OR share put before it, where a join can take them as
   * its keys. The OR stays whole, and only a factor that needs no guard moves ahead.
   */
  private static List<RexNode> withCommonFactors(List<RexNode> conditions) {
    Set<RexNode> written = new HashSet<>(conditions);
    List<RexNode> all = new ArrayList<>();
    for (RexNode condition : conditions) {
      if (condition.isA(SqlKind.OR) && RexUtil.isDeterministic(condition)) {
        RexNode leading =
            RowTranslator.conjuncts(((RexCall) condition).getOperands().get(0)).get(0);
        RelOptUtil.conjunctions(RexUtil.pullFactors(Expressions.REX, condition)).stream()
            .filter(factor -> !factor.isA(SqlKind.OR) && !written.contains(factor))
            .filter(
                factor ->
                    factor.equals(leading)
                        || Fallibility.cannotFail(factor)
                        || !EqualColumns.in(List.of(factor)).isEmpty())
            .forEach(all::add);
      }
      all.add(condition);
    }
    return all;
  }

  /** Takes out the conditions that read only this table, and applies them. */
  private Relation table(
      Table table,
      List<RexNode> conditions,
      ImmutableBitSet needed,
      Pushdown pushed,
      @Nullable RexCall window) {
    List<RexNode> own =
        new ArrayList<>(RexUtil.shift(takeWithin(conditions, table.columns()), -table.first));
    ImmutableBitSet used =
        needed
            .union(Expressions.inputsOf(conditions))
            .intersect(table.columns())
            .shift(-table.first);
    RelNode rel = table.rel;
    if (!(rel instanceof BiRel join) || rel instanceof RepeatUnion) {
      return FiniteSelect.filter(
          inputs.translate(rel, used.union(Expressions.inputsOf(own)), pushed), own);
    }
    Join.Type type = typeOf(join);
    List<RexNode> onLeft =
        type.padsRightRows() ? List.of() : takeWithin(own, Translator.all(join.getLeft()));
    return FiniteSelect.filter(
        otherJoin(join, type, onLeft, used.union(Expressions.inputsOf(own)), pushed, window), own);
  }

  /** An outer, ASOF or LATERAL join. */
  private Relation otherJoin(
      BiRel join,
      Join.Type type,
      List<RexNode> onLeft,
      ImmutableBitSet needed,
      Pushdown pushed,
      @Nullable RexCall window) {
    ImmutableBitSet leftColumns = Translator.all(join.getLeft());
    if (join instanceof Correlate lateral) {
      ImmutableBitSet read = needed.intersect(leftColumns).union(lateral.getRequiredColumns());
      return subqueries.lateral(
          lateral, translate(join.getLeft(), onLeft, read, pushed.of(leftColumns), window), needed);
    }
    RexNode nearest = null;
    if (join instanceof AsofJoin asof) {
      AsofConditions.check(asof);
      nearest = asof.getMatchCondition();
    }
    List<RexNode> conditions =
        conditionsOf(((org.apache.calcite.rel.core.Join) join).getCondition());
    ImmutableBitSet used = needed.union(RelOptUtil.InputFinder.bits(conditions, nearest));
    ImmutableBitSet rightColumns = Translator.all(join).except(leftColumns);
    Pushdown fromLeft =
        type.padsRightRows() ? pushed.rejectingNulls(leftColumns) : pushed.of(leftColumns);
    // An ASOF join would take another partner in place of one that is left out.
    Pushdown fromRight = nearest == null ? pushed.rejectingNulls(rightColumns) : Pushdown.NONE;
    Pushdown matched =
        fromLeft.and(fromRight.conditions()).and(conditions).acrossEqualities(conditions);
    // A row that is kept with no partner need not meet the join's conditions.
    Pushdown toLeft =
        type.padsLeftRows()
            ? fromRight.acrossEqualities(conditions).and(fromLeft.conditions())
            : matched;
    Pushdown toRight =
        type.padsRightRows()
            ? fromLeft.acrossEqualities(conditions).and(fromRight.conditions())
            : matched;
    Relation left =
        translate(
            join.getLeft(), onLeft, used.intersect(leftColumns), toLeft.of(leftColumns), window);
    Relation right =
        translate(
            join.getRight(),
            List.of(),
            Expressions.after(used, width(join.getLeft())),
            toRight.of(rightColumns),
            window);
    return withSubqueries(
        new FinitePairs(type, nearest, window, smaller(join)), left, right, conditions, needed);
  }

  /** A subquery or an argument in the condition becomes a column of the side that it reads. */
  private Relation withSubqueries(
      FinitePairs pairs,
      Relation left,
      Relation right,
      List<RexNode> conditions,
      ImmutableBitSet needed) {
    int width = left.columns().size();
    List<RexNode> onRight =
        new ArrayList<>(
            Expressions.find(
                conditions, one -> FiniteSubqueries.isSubquery(one) || Bindings.isArgument(one)));
    List<RexNode> onLeft = takeWithin(onRight, ImmutableBitSet.range(width));
    if (Expressions.inputsOf(onRight).intersects(ImmutableBitSet.range(width))) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "A subquery in the condition of an outer join can read only one side; write LEFT JOIN"
              + " LATERAL (SELECT ... WHERE condition) ON TRUE");
    }
    int bothWidth = width + onLeft.size() + right.columns().size();
    Function<RexNode, @Nullable RexNode> renumbering =
        part -> {
          if (onLeft.contains(part)) {
            return new RexInputRef(width + onLeft.indexOf(part), part.getType());
          }
          if (onRight.contains(part)) {
            return new RexInputRef(bothWidth + onRight.indexOf(part), part.getType());
          }
          return part instanceof RexInputRef input && input.getIndex() >= width
              ? RexUtil.shift(input, onLeft.size())
              : null;
        };
    Relation rows =
        pairs.join(
            subqueries.append(left, onLeft),
            subqueries.append(right, RexUtil.shift(onRight, -width)),
            Expressions.replace(conditions, renumbering),
            needed
                .intersect(ImmutableBitSet.range(width))
                .union(Expressions.after(needed, width).shift(width + onLeft.size())));
    return rows.select(
        Expressions.concat(
            rows.columns().subList(0, width),
            rows.columns().subList(width + onLeft.size(), bothWidth)));
  }

  private List<RexNode> conditionsOf(RexNode condition) {
    List<RexNode> conditions = bindings.prepare(RowTranslator.conjuncts(condition));
    FromTranslator.refuseOverIn(conditions);
    return withCommonFactors(conditions.stream().filter(one -> !one.isAlwaysTrue()).toList());
  }

  private FinitePairs.Smaller smaller(BiRel join) {
    if (!estimates.decide(join.getInputs())) {
      return FinitePairs.Smaller.UNKNOWN;
    }
    return estimates.of(join.getLeft()) < estimates.of(join.getRight())
        ? FinitePairs.Smaller.LEFT
        : FinitePairs.Smaller.RIGHT;
  }

  private static Join.Type typeOf(BiRel rel) {
    JoinRelType type =
        rel instanceof Correlate lateral
            ? lateral.getJoinType()
            : ((org.apache.calcite.rel.core.Join) rel).getJoinType();
    return switch (type) {
      case ASOF -> Join.Type.INNER;
      case LEFT_ASOF -> Join.Type.LEFT;
      default -> Join.Type.valueOf(type.name());
    };
  }

  /** All the columns, with the given ones in the table's place. */
  private static List<RexNode> placed(
      List<? extends RexNode> all, Table table, List<RexNode> columns) {
    List<RexNode> result = new ArrayList<>(all);
    Collections.copy(result.subList(table.first, result.size()), columns);
    return result;
  }

  private static List<RexNode> takeWithin(List<RexNode> expressions, ImmutableBitSet columns) {
    return take(expressions, one -> columns.contains(Expressions.inputsOf(List.of(one))));
  }

  private static List<RexNode> take(List<RexNode> expressions, Predicate<RexNode> test) {
    List<RexNode> taken = expressions.stream().filter(test).toList();
    expressions.removeAll(new HashSet<>(taken));
    return taken;
  }

  private static int width(RelNode rel) {
    return rel.getRowType().getFieldCount();
  }
}
