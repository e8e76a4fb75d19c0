package io.sluice.planner.translate;

import io.sluice.core.convert.Casts;
import io.sluice.core.spi.DataType;
import io.sluice.core.time.EventModel;
import io.sluice.core.window.ColumnTime;
import io.sluice.core.window.Window;
import io.sluice.planner.codegen.ConstantEvaluator;
import io.sluice.planner.function.DateBinOperator;
import io.sluice.planner.function.ReadTimeOperator;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.statement.Constant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Finds the expressions that follow the time of a relation's rows. */
final class TimeColumns {
  private TimeColumns() {}

  /** Those among some expressions over the relation's source, by their places. */
  static Map<Integer, ColumnTime> among(Relation rows, List<RexNode> expressions) {
    Map<Integer, ColumnTime> times = new HashMap<>();
    for (int place = 0; place < expressions.size(); place++) {
      int column = place;
      of(rows, expressions.get(place)).ifPresent(time -> times.put(column, time));
    }
    return times;
  }

  static Optional<ColumnTime> of(Relation rows, RexNode expression) {
    if (!SqlTypeUtil.isTimestamp(expression.getType())) {
      return Optional.empty();
    }
    if (expression instanceof RexInputRef input && rows.source().time(input.getIndex()) != null) {
      return Optional.ofNullable(rows.source().time(input.getIndex()));
    }
    if (expression instanceof RexCall call
        && call.isA(SqlKind.FLOOR)
        && call.getOperands().get(1) instanceof RexLiteral unit) {
      return Arrays.stream(ColumnTime.Floor.values())
          .filter(floor -> floor.name().equals(String.valueOf(unit.getValue())))
          .findAny()
          .flatMap(floor -> of(rows, call.getOperands().get(0)).map(time -> time.then(floor)));
    }
    if (expression instanceof RexCall call && call.getOperator() instanceof DateBinOperator) {
      return asInstant(rows, call).flatMap(time -> binned(time, call));
    }
    if (expression instanceof RexCall call && isConversion(call)) {
      return asInstant(rows, call);
    }
    return ofRole(rows, expression);
  }

  /** The first operand of a call that reads it as a DATETIME. */
  private static Optional<ColumnTime> asInstant(Relation rows, RexCall call) {
    RexNode value = call.getOperands().get(0);
    return SqlTypeUtil.isTimestamp(value.getType())
        ? of(rows, value)
        : ofRole(rows, value)
            .filter(
                time ->
                    call.getOperator() instanceof ReadTimeOperator
                        || (SqlTypeUtil.isIntType(value.getType())
                            && rows.source().traits().time().inMillis()));
  }

  /** A bin starts where a tumbling window of its stride does. */
  private static Optional<ColumnTime> binned(ColumnTime time, RexCall bin) {
    RexNode origin = bin.getOperands().get(2);
    Constant given =
        ConstantEvaluator.isConstant(origin) ? ConstantEvaluator.evaluate(origin) : null;
    if (given == null
        || !(Casts.cast(given.value(), given.type(), DataType.DATETIME) instanceof Long millis)) {
      return Optional.empty();
    }
    long stride = RexLiteral.numberValue(bin.getOperands().get(1)).longValue();
    Window bins =
        DateBinOperator.isInMonths(bin)
            ? new Window.Tumble(stride, millis, ZoneOffset.UTC, true)
            : new Window.Tumble(stride, Math.floorMod(millis, stride));
    return ColumnTime.ofBound(bins, false).map(start -> time.then(start.steps().get(0)));
  }

  private static Optional<ColumnTime> ofRole(Relation rows, RexNode expression) {
    Traits traits = rows.source().traits();
    // A row that leaves, and an end edge, repeat a time that may be long past.
    if (traits.changing()
        || (traits.lifetimes() && traits.time().eventModel() == EventModel.EDGE)) {
      return Optional.empty();
    }
    ColumnRole role = rows.role(expression);
    return switch (role) {
      case TIME -> Optional.of(ColumnTime.START);
      case WINDOW_START, WINDOW_END ->
          Optional.ofNullable(traits.closedBy())
              .flatMap(window -> ColumnTime.ofBound(window, role == ColumnRole.WINDOW_END));
      default -> Optional.empty();
    };
  }

  private static boolean isConversion(RexCall call) {
    return call.isA(SqlKind.CAST)
        || call.getOperator() instanceof UseOperator
        || call.getOperator() instanceof ReadTimeOperator
        || call.getOperator().getName().equals("TIMESTAMP_MILLIS");
  }
}
