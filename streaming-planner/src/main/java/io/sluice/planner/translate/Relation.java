package io.sluice.planner.translate;

import com.google.common.base.Ascii;
import io.sluice.core.spi.Field;
import io.sluice.core.window.Window;
import io.sluice.planner.codegen.CalcCompiler;
import io.sluice.planner.codegen.ExpressionText;
import io.sluice.planner.codegen.Fallibility;
import io.sluice.planner.codegen.Literals;
import io.sluice.planner.finite.Membership;
import io.sluice.planner.finite.OverRows;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.function.ReadTimeOperator;
import io.sluice.planner.limit.PlanningLimit;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.ScanConditions;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Rows as a recipe: conditions and column expressions over a source. Filters and projections only
 * change the recipe, so any run of them ends up as one compiled loop that computes no more than the
 * next operator takes.
 */
record Relation(
    RowSource source,
    List<RexNode> conditions,
    List<RexNode> columns,
    @Nullable OpenWindow window) {
  /** A column is named after its expression, which has the names of those that it reads. */
  private static final int LONGEST_NAME = 300;

  static Relation of(RowSource source) {
    return of(source, Expressions.inputs(source.fields()));
  }

  static Relation of(RowSource source, List<RexNode> columns) {
    return new Relation(source, List.of(), columns, null);
  }

  /** An expression over this relation's columns, as one over the source. */
  RexNode resolve(RexNode expression) {
    return Expressions.resolve(List.of(expression), columns).get(0);
  }

  Relation select(List<RexNode> newColumns) {
    return new Relation(source, conditions, newColumns, window);
  }

  Relation where(List<RexNode> more) {
    return window == null
        ? new Relation(source, Expressions.concat(conditions, more), columns, null)
        : new Relation(source, conditions, columns, window.where(more));
  }

  Relation in(@Nullable OpenWindow newWindow) {
    return new Relation(source, conditions, columns, newWindow);
  }

  ColumnRole role(RexNode expression) {
    if (expression instanceof RexInputRef input) {
      return source.role(input.getIndex());
    }
    if (expression.isA(SqlKind.COALESCE)) {
      // The two sides of a full window join together always have the window's bound.
      List<RexNode> sides = ((RexCall) expression).getOperands();
      ColumnRole first = role(sides.get(0)).unlessNull();
      boolean isBound = first == ColumnRole.WINDOW_START || first == ColumnRole.WINDOW_END;
      return isBound
              && Set.copyOf(sides).size() > 1
              && sides.stream().allMatch(side -> role(side).unlessNull() == first)
          ? first
          : ColumnRole.NONE;
    }
    return expression.equals(Expressions.ROWTIME)
            || isLastMillisecondOfWindow(expression)
            || isNestedTime(expression)
        ? ColumnRole.TIME
        : ColumnRole.NONE;
  }

  private boolean isNestedTime(RexNode expression) {
    if (!(source instanceof RowSource.Unread unread)) {
      return false;
    }
    StringBuilder path = new StringBuilder();
    RexNode inner = expression;
    while (inner instanceof RexCall call && call.getOperator() instanceof FieldOperator field) {
      path.insert(0, "." + field.field());
      inner = call.getOperands().get(0);
    }
    if (!(inner instanceof RexInputRef column)) {
      return false;
    }
    String name = unread.columns().get(column.getIndex()).label() + path;
    return name.equalsIgnoreCase(unread.stream().timeField())
        && unread.stream().visibleColumns().stream()
            .noneMatch(own -> own.name().equalsIgnoreCase(name));
  }

  private boolean isLastMillisecondOfWindow(RexNode expression) {
    Window closedBy = source.traits().closedBy();
    return closedBy != null
        && !(closedBy instanceof Window.Sliding)
        && expression instanceof RexCall call
        && call.isA(SqlKind.MINUS)
        && role(call.getOperands().get(0)) == ColumnRole.WINDOW_END
        && call.getOperands().get(1) instanceof RexLiteral amount
        && SqlTypeName.DAY_INTERVAL_TYPES.contains(amount.getTypeName())
        && Objects.equals(Literals.value(amount), 1L);
  }

  /** Plans the loop that applies the conditions and computes the given expressions. */
  RowSource.Planned compute(List<RexNode> outputs) {
    ClockTranslator.refuseInnerStamps(source, outputs);
    return computeResult(outputs);
  }

  /** As {@link #compute}, for the last loop of a query. */
  RowSource.Planned computeResult(List<RexNode> outputs) {
    List<RexNode> pushed =
        source instanceof RowSource.Unread unread
            ? new ArrayList<>(withRowtime(unread.pushed()))
            : new ArrayList<>();
    List<RexNode> own = withRowtime(conditions);
    pushed.removeAll(new HashSet<>(own));
    List<RexNode> tested =
        Expressions.concat(own, pushed.stream().filter(Fallibility::cannotFail).toList());
    pushed.removeAll(new HashSet<>(tested));
    ScanPruner.Result input =
        ScanPruner.prune(
            source, Expressions.concat(Expressions.concat(tested, pushed), withRowtime(outputs)));
    refuseLongChain(input.node());
    List<RexNode> asked = input.expressions().subList(0, tested.size() + pushed.size());
    List<RexNode> tests = asked.subList(0, tested.size());
    List<RexNode> values = Util.skip(input.expressions(), asked.size());
    ScanConditions skipping = skipping(asked);
    ExpressionText text = new ExpressionText(input.fields());
    List<Field> fields = new ArrayList<>();
    Map<Integer, ColumnRole> roles = new HashMap<>();
    for (int column = 0; column < values.size(); column++) {
      fields.add(
          new Field(
              Ascii.truncate(text.of(values.get(column)), LONGEST_NAME, "..."),
              SluiceTypeFactory.toSluice(values.get(column).getType())));
      roles.put(column, role(outputs.get(column)));
    }
    PlanNode node =
        tests.isEmpty() && skipping.isEmpty() && values.equals(Expressions.inputs(input.fields()))
            ? input.node()
            : new PlanNode.Step(
                CalcCompiler.compile(input.fields(), tests, values, skipping),
                List.of(input.node()));
    return new RowSource.Planned(
        node, List.copyOf(fields), roles, source.traits(), TimeColumns.among(this, outputs));
  }

  /** The usual way in which a plan gets too deep, noticed before the rest of it is planned. */
  private static void refuseLongChain(PlanNode top) {
    int depth = 0;
    for (PlanNode node = top; !node.inputs().isEmpty(); node = node.inputs().get(0)) {
      depth++;
    }
    PlanningLimit.PLAN_DEPTH.check(depth);
  }

  /** What the source may leave out: an OVER by ROW_NUMBER, and an IN by its answer. */
  private ScanConditions skipping(List<RexNode> asked) {
    boolean skips =
        (source instanceof RowSource.Unread unread
                && (unread.finite() || unread.stream().isSubscription()))
            || (source instanceof RowSource.Planned planned
                && planned.node() instanceof PlanNode.Finite finite
                && (finite.operator() instanceof OverRows
                    || finite.operator() instanceof Membership));
    return skips ? CalcCompiler.scanConditions(asked) : ScanConditions.NONE;
  }

  /**
   * At the scan, the instant in the time field is the event's start, and need not be read again.
   */
  private List<RexNode> withRowtime(List<RexNode> expressions) {
    return source instanceof RowSource.Unread unread && unread.stream().timeField() != null
        ? Expressions.replace(
            expressions,
            part ->
                part instanceof RexCall call
                        && call.getOperator() instanceof ReadTimeOperator
                        && role(call.getOperands().get(0)) == ColumnRole.TIME
                    ? Expressions.ROWTIME
                    : null)
        : expressions;
  }
}
