package io.sluice.planner.translate;

import com.google.common.collect.Lists;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.function.RowtimeOperator;
import io.sluice.planner.function.WindowBound;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Small operations on row expressions. */
final class Expressions {
  static final RexBuilder REX = new RexBuilder(SluiceTypeFactory.INSTANCE);
  static final RexNode ROWTIME = REX.makeCall(RowtimeOperator.INSTANCE);

  static final RexNode ONE = REX.makeExactLiteral(BigDecimal.ONE);

  private Expressions() {}

  static RexNode input(int index, DataType type) {
    return new RexInputRef(index, SluiceTypeFactory.INSTANCE.toCalcite(type));
  }

  static List<RexNode> inputs(List<Field> fields) {
    return IntStream.range(0, fields.size())
        .mapToObj(index -> input(index, fields.get(index).type()))
        .toList();
  }

  /** Replaces each outermost part for which the function gives something. */
  static List<RexNode> replace(
      List<RexNode> expressions, Function<RexNode, @Nullable RexNode> replacement) {
    List<RexNode> replaced = new ArrayList<>(expressions.size());
    for (RexNode expression : expressions) {
      Planning.check();
      RexNode result = replacement.apply(expression);
      if (result == null && asCall(expression) instanceof RexCall call) {
        List<RexNode> operands = replace(call.getOperands(), replacement);
        result = operands.equals(call.getOperands()) ? call : call.clone(call.getType(), operands);
      }
      replaced.add(result == null ? expression : result);
    }
    return replaced;
  }

  /** The expressions with these calls read from columns that follow the first {@code width}. */
  static List<RexNode> readAppended(List<RexNode> expressions, List<RexCall> calls, int width) {
    Map<RexNode, Integer> places = placesOf(calls);
    return replace(
        expressions,
        part ->
            places.containsKey(part)
                ? new RexInputRef(width + places.get(part), part.getType())
                : null);
  }

  /** Where each first stands in the list. */
  static Map<RexNode, Integer> placesOf(List<? extends RexNode> expressions) {
    Map<RexNode, Integer> places = new HashMap<>();
    for (int place = 0; place < expressions.size(); place++) {
      places.putIfAbsent(expressions.get(place), place);
    }
    return places;
  }

  /** Calcite reads fields in its own way when it compares or casts a STRUCT. */
  private static RexNode asCall(RexNode expression) {
    return expression instanceof RexFieldAccess access
        ? REX.makeCall(
            access.getType(),
            new FieldOperator(access.getField().getName(), SqlParserPos.ZERO),
            List.of(access.getReferenceExpr()))
        : expression;
  }

  /** Expressions over some columns, as ones over what those columns read. */
  static List<RexNode> resolve(List<RexNode> expressions, List<RexNode> columns) {
    List<RexNode> resolved =
        replace(
            expressions,
            part -> part instanceof RexInputRef input ? columns.get(input.getIndex()) : null);
    Planning.admitNodes(resolved.stream().mapToLong(RexNode::nodeCount).sum());
    return resolved;
  }

  /** Those of the columns that come after the first {@code count}, numbered from 0. */
  static ImmutableBitSet after(ImmutableBitSet columns, int count) {
    return columns.except(ImmutableBitSet.range(count)).shift(-count);
  }

  /** The distinct outermost calls that pass the test. */
  static List<RexCall> find(List<RexNode> expressions, Predicate<RexNode> test) {
    Planning.check();
    Set<RexCall> found = new LinkedHashSet<>();
    for (RexNode expression : expressions) {
      if (asCall(expression) instanceof RexCall call) {
        found.addAll(test.test(call) ? List.of(call) : find(call.getOperands(), test));
      }
    }
    return List.copyOf(found);
  }

  /** NULL in the place of each column that is not needed, so that nothing is read for it. */
  static List<RexNode> onlyNeeded(List<? extends RexNode> columns, ImmutableBitSet needed) {
    return IntStream.range(0, columns.size())
        .<RexNode>mapToObj(
            column ->
                needed.get(column) || RexLiteral.isNullLiteral(columns.get(column))
                    ? columns.get(column)
                    : REX.makeNullLiteral(columns.get(column).getType()))
        .toList();
  }

  /** Leaves the value as it is if it is stored alike, so that a time column stays one. */
  static RexNode cast(RexNode value, RelDataType type) {
    return SluiceTypeFactory.toSluice(value.getType()).equals(SluiceTypeFactory.toSluice(type))
        ? value
        : REX.makeAbstractCast(
            SqlParserPos.ZERO,
            SluiceTypeFactory.INSTANCE.toCalcite(SluiceTypeFactory.toSluice(type)),
            value,
            false);
  }

  static ImmutableBitSet inputsOf(List<RexNode> expressions) {
    Planning.check();
    return RelOptUtil.InputFinder.bits(expressions, null);
  }

  /** For each place in the list, the columns that are read from there on. */
  static List<ImmutableBitSet> inputsFromEach(List<RexNode> expressions) {
    List<ImmutableBitSet> read = new ArrayList<>();
    ImmutableBitSet later = ImmutableBitSet.of();
    for (RexNode expression : Lists.reverse(expressions)) {
      later = later.union(inputsOf(List.of(expression)));
      read.add(later);
    }
    return Lists.reverse(read);
  }

  /** The value where the condition is true, and otherwise NULL without computing it. */
  static RexNode onlyIf(RexNode condition, RexNode value) {
    RexNode absent = REX.makeNullLiteral(value.getType());
    return REX.makeCall(
        absent.getType(), SqlStdOperatorTable.CASE, List.of(condition, value, absent));
  }

  /** FALSE for a NaN. */
  static RexNode equalsItself(RexNode value) {
    return REX.makeCall(SqlStdOperatorTable.EQUALS, value, value);
  }

  /** A NaN as NULL, for what orders values and would take it for the greatest. */
  static RexNode withoutNan(RexNode value) {
    return Values.mayHaveNan(SluiceTypeFactory.toSluice(value.getType()))
        ? onlyIf(equalsItself(value), value)
        : value;
  }

  /** Multiplying by one makes an ANY value that is no number a row error. */
  static RexNode number(RexNode value) {
    return SluiceTypeFactory.isAny(value.getType())
        ? REX.makeCall(value.getType(), SqlStdOperatorTable.MULTIPLY, List.of(value, ONE))
        : value;
  }

  static boolean isBound(RexNode expression) {
    return expression instanceof RexCall call && call.getOperator() instanceof WindowBound;
  }

  static List<RexNode> concat(List<RexNode> first, List<RexNode> second) {
    List<RexNode> both = new ArrayList<>(first);
    both.addAll(second);
    return Collections.unmodifiableList(both);
  }
}
