package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.REX;

import com.google.common.collect.Lists;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.runtime.ClockThreshold;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/**
 * Takes conditions on the time apart into comparisons that change once as the time goes on. A
 * condition can change only when one of those does.
 */
final class ClockThresholds {
  private static final int MOST_PIECES = 64;

  /** Those that never fall as their first argument grows. */
  private static final Set<String> RISING_FUNCTIONS =
      Set.of(
          "FLOOR",
          "CEIL",
          "DATE_BIN",
          "ROUND",
          "TRUNCATE",
          "LAST_DAY",
          "UNIX_SECONDS",
          "UNIX_MILLIS",
          "TIMESTAMP_SECONDS",
          "TIMESTAMP_MILLIS");

  /**
   * One of the formulas that a value follows, as a CASE has one for each branch.
   *
   * @param slope 1 if it never falls as the time goes on, -1 if it never rises, 0 if it stays
   * @param wavers see {@link ClockThreshold#wavers}
   */
  private record Piece(RexNode value, int slope, boolean wavers) {}

  private final List<Field> inputs;
  private final int timeColumn;

  /** Each with whether it wavers. */
  private final Map<RexNode, Boolean> found = new LinkedHashMap<>();

  private ClockThresholds(List<Field> inputs) {
    this.inputs = inputs;
    this.timeColumn = inputs.size() - 1;
  }

  /** The last input is the time. Throws for a condition that may change without end. */
  static List<ClockThreshold> of(List<Field> inputs, List<RexNode> conditions) {
    ClockThresholds search = new ClockThresholds(inputs);
    conditions.forEach(search::addCondition);
    List<ClockThreshold> thresholds = new ArrayList<>();
    search.found.forEach(
        (comparison, wavers) -> {
          LoopWriter writer = new LoopWriter(inputs, true);
          writer.compute(Map.of(0, comparison));
          thresholds.add(new ClockThreshold(writer.source(), wavers));
        });
    return List.copyOf(thresholds);
  }

  private void addCondition(RexNode condition) {
    if (!readsTime(condition)) {
      return;
    }
    RexCall call = (RexCall) condition;
    List<RexNode> operands = call.getOperands();
    if (call.isA(SqlKind.SEARCH)) {
      addCondition(RexUtil.expandSearch(REX, null, call));
    } else if (operands.stream()
        .allMatch(operand -> !readsTime(operand) || SqlTypeUtil.isBoolean(operand.getType()))) {
      operands.forEach(this::addCondition);
    } else if (call.isA(SqlKind.IS_NULL) || call.isA(SqlKind.IS_NOT_NULL)) {
      // Only a change of branch can make it NULL.
      pieces(operands.get(0));
    } else if (call.isA(SqlKind.BINARY_COMPARISON)
        && operands.stream().noneMatch(operand -> SqlTypeUtil.isBoolean(operand.getType()))) {
      for (List<Piece> sides : combinations(call)) {
        addComparison(call, sides.get(0), sides.get(1));
      }
    } else {
      throw notMonotonic(call);
    }
  }

  private void addComparison(RexCall call, Piece left, Piece right) {
    // CONTAINS and OVERLAPS compare the ends of a period, which are one for an instant.
    int slope = left.equals(right) ? 0 : sum(left.slope, -right.slope);
    if (slope == 0) {
      return;
    }
    SqlKind kind = slope > 0 ? call.getKind() : call.getKind().reverse();
    List<RexNode> sides =
        slope > 0 ? List.of(left.value, right.value) : List.of(right.value, left.value);
    List<SqlOperator> operators =
        switch (kind) {
          case GREATER_THAN, LESS_THAN_OR_EQUAL -> List.of(SqlStdOperatorTable.GREATER_THAN);
          case GREATER_THAN_OR_EQUAL, LESS_THAN ->
              List.of(SqlStdOperatorTable.GREATER_THAN_OR_EQUAL);
          default ->
              List.of(SqlStdOperatorTable.GREATER_THAN, SqlStdOperatorTable.GREATER_THAN_OR_EQUAL);
        };
    operators.forEach(
        operator -> found.put(REX.makeCall(operator, sides), left.wavers || right.wavers));
  }

  /** Also adds the conditions that choose among the pieces. */
  private List<Piece> pieces(RexNode value) {
    if (!(value instanceof RexCall call) || !readsTime(value)) {
      return List.of(new Piece(value, readsTime(value) ? 1 : 0, false));
    }
    List<RexNode> operands = call.getOperands();
    List<Piece> pieces = new ArrayList<>();
    if (call.isA(SqlKind.CASE) || call.isA(SqlKind.COALESCE)) {
      for (int index = 0; index < operands.size(); index++) {
        if (call.isA(SqlKind.CASE) && RexUtil.isCasePredicate(call, index)) {
          addCondition(operands.get(index));
        } else {
          pieces.addAll(pieces(operands.get(index)));
        }
      }
    } else if (isBuiltIn(call, Set.of("ABS"))) {
      pieces.addAll(pieces(operands.get(0)));
      pieces.addAll(
          pieces(REX.makeCall(call.getType(), SqlStdOperatorTable.UNARY_MINUS, operands)));
    } else {
      for (List<Piece> arguments : combinations(call)) {
        pieces.add(
            new Piece(
                call.clone(call.getType(), arguments.stream().map(Piece::value).toList()),
                slope(call, arguments),
                countsMonths(call) || arguments.stream().anyMatch(Piece::wavers)));
      }
    }
    return pieces;
  }

  private List<List<Piece>> combinations(RexCall call) {
    List<List<Piece>> all =
        Lists.cartesianProduct(call.getOperands().stream().map(this::pieces).toList());
    if (all.size() > MOST_PIECES) {
      throw ClockOperator.refusal(
          "in a comparison with so many branches", "write a comparison in each branch");
    }
    return all;
  }

  private int slope(RexCall call, List<Piece> arguments) {
    if (arguments.stream().allMatch(argument -> argument.slope == 0)) {
      return 0;
    }
    Piece first = arguments.get(0);
    Piece last = Util.last(arguments);
    boolean onlyFirstMoves = Util.skip(arguments).stream().allMatch(other -> other.slope == 0);
    if (ColumnConditions.isCast(call) || call.isA(SqlKind.REINTERPRET)) {
      return isOrdered(call.getType()) ? first.slope : refuse(call);
    }
    return switch (call.getKind()) {
      case PLUS_PREFIX -> first.slope;
      case MINUS_PREFIX -> -first.slope;
      case PLUS -> sum(first.slope, last.slope);
      case MINUS -> sum(first.slope, -arguments.get(1).slope);
      case TIMES ->
          onlyFirstMoves ? first.slope * sign(call, last) : last.slope * sign(call, first);
      case DIVIDE -> first.slope * sign(call, last);
      case EXTRACT -> neverRepeats(first.value, last.value) ? last.slope : refuse(call);
      default -> onlyFirstMoves && isBuiltIn(call, RISING_FUNCTIONS) ? first.slope : refuse(call);
    };
  }

  private static int sum(int slope, int other) {
    if (slope * other < 0) {
      throw ClockOperator.refusal(
          "where it is compared with itself, also under another name",
          "compare it with a column, such as rowtime for when an event came");
    }
    return Integer.signum(slope + other);
  }

  private int sign(RexCall call, Piece factor) {
    return ConstantEvaluator.isConstant(factor.value)
            && ConstantEvaluator.evaluate(factor.value).value() instanceof Number number
        ? (int) Math.signum(number.doubleValue())
        : refuse(call);
  }

  private static boolean neverRepeats(RexNode unit, RexNode from) {
    Object range = ((RexLiteral) unit).getValue();
    return range == TimeUnitRange.YEAR
        || range == TimeUnitRange.EPOCH
        || (range == TimeUnitRange.DAY && SqlTypeUtil.isInterval(from.getType()));
  }

  /** Whether it adds months to the time, or counts those between it and another. */
  private boolean countsMonths(RexCall call) {
    return Stream.concat(Stream.of(call), call.getOperands().stream())
            .anyMatch(
                part -> SqlTypeName.YEAR_INTERVAL_TYPES.contains(part.getType().getSqlTypeName()))
        && call.getOperands().stream()
            .anyMatch(operand -> SqlTypeUtil.isTimestamp(operand.getType()) && readsTime(operand));
  }

  private static boolean isOrdered(RelDataType type) {
    return Monotonicity.isOrdered(type)
        || SqlTypeUtil.isInterval(type)
        || SluiceTypeFactory.isAny(type);
  }

  private static boolean isBuiltIn(RexCall call, Set<String> names) {
    return names.stream().anyMatch(name -> Monotonicity.isCall(call, name));
  }

  private boolean readsTime(RexNode expression) {
    return RelOptUtil.InputFinder.bits(expression).get(timeColumn);
  }

  private int refuse(RexCall call) {
    throw notMonotonic(call);
  }

  private SluiceException notMonotonic(RexCall call) {
    String text = new ExpressionText(inputs).of(call).replaceAll("FLAG\\((\\w+)\\)", "$1");
    return ClockOperator.refusal(
        "in " + text + ", which does not move one way as the time goes on",
        "compare whole times, as in ts > NOW() - INTERVAL '1' HOUR or FLOOR(ts TO MONTH) ="
            + " FLOOR(NOW() TO MONTH), or write the condition in the SELECT that reads the view");
  }
}
