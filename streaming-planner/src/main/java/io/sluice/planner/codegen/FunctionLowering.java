package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.*;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.ScalarFunction;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.function.ArgumentType;
import io.sluice.planner.function.BuiltInFunctions;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.function.DateBinOperator;
import io.sluice.planner.function.PluginOperator;
import io.sluice.planner.function.SeriesOperator;
import io.sluice.planner.runtime.Arithmetic;
import io.sluice.planner.runtime.ByteNumbers;
import io.sluice.planner.runtime.CalciteValues;
import io.sluice.planner.runtime.DynamicValues;
import io.sluice.planner.runtime.Nested;
import io.sluice.planner.runtime.Series;
import io.sluice.planner.runtime.TimeConversions;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Named functions: converts their arguments, and replaces those whose code in Calcite is unsafe.
 */
record FunctionLowering(RuntimeCalls calls, CastLowering casts, ArithmeticLowering arithmetic) {

  private static final Set<TimeUnitRange> FIXED_UNITS =
      EnumSet.of(TimeUnitRange.SECOND, TimeUnitRange.MINUTE, TimeUnitRange.HOUR, TimeUnitRange.DAY);

  private static final Set<SqlTypeName> HELD_OTHERWISE =
      EnumSet.of(SqlTypeName.DATE, SqlTypeName.TIME, SqlTypeName.BINARY, SqlTypeName.VARBINARY);

  /** Calcite admits bytes for these, and has no code for them. */
  private static final Set<String> NOT_FOR_BYTES =
      Set.of("CONCAT", "CONCAT_WS", "TRIM", "REPLACE", "TO_CHAR", "BITNOT", "LEFTSHIFT");

  RexNode lower(RexCall call, List<RexNode> operands) {
    SqlOperator operator = call.getOperator();
    if (NOT_FOR_BYTES.contains(operator.getName())
        && operands.stream().anyMatch(operand -> SqlTypeUtil.isBinary(operand.getType()))) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          operator.getName() + " takes no BYTEA; CAST it to STRING or to a whole number");
    }
    if (operator instanceof PluginOperator plugin) {
      return plugin(plugin.function(), operands);
    }

    if (operator instanceof SeriesOperator series) {
      if (!series.isTrial() && ConstantEvaluator.isConstant(call)) {
        // Refused now, since a row error would leave a query that counts the series with 0.
        var unused =
            ConstantEvaluator.evaluate(
                REX.makeCall(call.getType(), series.trial(), call.getOperands()));
      }
      return series(call, operands);
    }
    if (operator instanceof DateBinOperator) {
      return strict(
          call.getType(),
          Series.class,
          DateBinOperator.isInMonths(call) ? "binOfMonths" : "bin",
          casts.cast(operands.get(0), DataType.DATETIME),
          operands.get(1),
          casts.cast(operands.get(2), DataType.DATETIME));
    }
    if (!operands.isEmpty()
        && SluiceTypeFactory.isAny(operands.get(0).getType())
        && BuiltInFunctions.parameter(operator, 0) == ArgumentType.NUMBER) {
      return onEitherNumber(call, operands);
    }
    List<RexNode> arguments = new ArrayList<>();
    for (RexNode operand : operands) {
      arguments.add(convert(operand, BuiltInFunctions.parameter(operator, arguments.size())));
    }
    if (operator.getKind() == SqlKind.ARRAY_CONCAT
        || (operator.equals(SqlStdOperatorTable.CONCAT) && SqlTypeUtil.isArray(call.getType()))) {
      arguments.replaceAll(array -> casts.cast(array, SluiceTypeFactory.toSluice(call.getType())));
    }
    if (operator.getKind() == SqlKind.ARRAY_TO_STRING
        && SluiceTypeFactory.toSluice(call.getType()).kind() == TypeKind.STRING) {
      // Calcite's code takes no numbers, though its validator does.
      arguments.set(0, casts.cast(arguments.get(0), DataType.array(DataType.STRING)));
    }
    return apply(call, arguments);
  }

  private RexNode series(RexCall call, List<RexNode> operands) {
    RelDataType type = call.getType();
    DataType element = SluiceTypeFactory.toSluice(type).element();
    RexNode start = casts.cast(operands.get(0), element);
    RexNode stop = casts.cast(operands.get(1), element);
    if (operands.size() == 2 && call.getOperator().equals(SeriesOperator.SEQUENCE)) {
      return strict(type, Series.class, "between", start, stop);
    }
    RexNode step = operands.size() == 2 ? REX.makeExactLiteral(BigDecimal.ONE) : operands.get(2);
    boolean months = SqlTypeName.YEAR_INTERVAL_TYPES.contains(step.getType().getSqlTypeName());
    return strict(type, Series.class, months ? "ofMonths" : "of", start, stop, step);
  }

  private RexNode apply(RexCall call, List<RexNode> arguments) {
    List<RexNode> bounded = new ArgumentBounds(calls, arguments).of(call);
    return replace(call, bounded).orElseGet(() -> calcites(call, bounded));
  }

  private Optional<RexNode> replace(RexCall call, List<RexNode> arguments) {
    RelDataType type = call.getType();
    boolean whole = !arguments.isEmpty() && SqlTypeUtil.isIntType(arguments.get(0).getType());
    String name = call.getOperator().getName();
    return Optional.ofNullable(
        switch (name) {
          case "ABS" ->
              whole ? arithmetic.whole(arguments.get(0).getType(), "abs", arguments) : null;
          case "ROUND" ->
              whole && arguments.size() == 2
                  ? arithmetic.whole(arguments.get(0).getType(), "round", arguments)
                  : null;
          case "CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "CURRENT_DATE", "CURRENT_TIME", "LOCALTIME" ->
              casts.cast(
                  call.getOperator() instanceof ClockOperator
                      ? RuntimeCalls.stampTime()
                      : strict(type(DataType.DATETIME), CalciteValues.class, "now"),
                  type,
                  false);
          case "FLOOR", "CEIL" -> rounded(name.equals("FLOOR") ? "floorTo" : "ceilTo", arguments);
          case "UNIX_SECONDS" ->
              strict(
                  type,
                  Arithmetic.class,
                  "wholeSeconds",
                  casts.cast(arguments.get(0), DataType.DATETIME));
          case "CONVERT_TZ" ->
              strict(
                  type,
                  TimeConversions.class,
                  "shifted",
                  casts.cast(arguments.get(0), DataType.DATETIME),
                  zone(arguments.get(1)),
                  zone(arguments.get(2)));
          case "TO_TIMESTAMP" -> toTimestamp(type, arguments);
          case "BYTES_TO_INT", "BYTES_TO_UINT", "BYTES_TO_FLOAT" ->
              strict(
                  type,
                  ByteNumbers.class,
                  name.endsWith("FLOAT") ? "real" : name.endsWith("UINT") ? "unsigned" : "signed",
                  box(arguments.get(0)),
                  arguments.size() > 1
                      ? checked(arguments.get(1), ByteNumbers::isLittle)
                      : REX.makeLiteral("big"));
          default ->
              name.contains("ARRAY")
                  ? new ArrayLowering(casts, type, arguments).lower(name)
                  : new TextLowering(calls, casts, type, arguments).lower(name);
        });
  }

  /**
   * Calcite's code gets a unit's length from a new BigDecimal on every row. Null if it is no such
   * call.
   */
  private static @Nullable RexNode rounded(String method, List<RexNode> arguments) {
    return arguments.size() == 2
            && SqlTypeUtil.isTimestamp(arguments.get(0).getType())
            && arguments.get(1) instanceof RexLiteral literal
            && literal.getValue() instanceof TimeUnitRange unit
            && FIXED_UNITS.contains(unit)
        ? strict(
            type(DataType.DATETIME),
            Arithmetic.class,
            method,
            arguments.get(0),
            REX.makeBigintLiteral(BigDecimal.valueOf(unit.startUnit.multiplier.longValue())))
        : null;
  }

  private RexNode toTimestamp(RelDataType type, List<RexNode> arguments) {
    if (arguments.size() == 1) {
      RexNode value = arguments.get(0);
      return SqlTypeUtil.isDatetime(value.getType())
          ? casts.cast(value, DataType.DATETIME)
          : strict(type, TimeConversions.class, "fromSecondsOrText", box(value));
    }
    RexNode pattern = checked(arguments.get(1), TimeConversions::pattern);
    return calls.stateful(
        type,
        TimeConversions.class,
        pattern,
        "parse",
        List.of(
            casts.use(arguments.get(0), DataType.STRING),
            pattern,
            arguments.size() > 2 ? zone(arguments.get(2)) : REX.makeLiteral("UTC")));
  }

  private RexNode zone(RexNode name) {
    return checked(name, TimeConversions::zone);
  }

  /** A text. A literal that would fail every row is refused now. */
  private RexNode checked(RexNode argument, Consumer<String> check) {
    if (argument instanceof RexLiteral literal && Literals.value(literal) instanceof String text) {
      check.accept(text);
    }
    return casts.use(argument, DataType.STRING);
  }

  private RexNode convert(RexNode operand, ArgumentType parameter) {
    return switch (parameter) {
      case INTEGER, FLOAT, BIGINT, JSON_TEXT -> casts.use(operand, parameter.type().orElseThrow());
      // Calcite would write how these are held: a DATE as a number, a STRUCT as an array.
      case JSON_VALUE ->
          SqlTypeUtil.isArray(operand.getType())
                  || operand.getType().isStruct()
                  || HELD_OTHERWISE.contains(operand.getType().getSqlTypeName())
              ? casts.cast(operand, DataType.ANY)
              : operand;
      default -> operand;
    };
  }

  /** A function left to Calcite. Where it was typed ANY, its arguments now tell its real type. */
  private RexNode calcites(RexCall call, List<RexNode> arguments) {
    if (SluiceTypeFactory.isAny(call.getType())) {
      return REX.makeCall(call.getOperator(), arguments);
    }
    RelDataType type =
        TYPES.enforceTypeWithNullability(
            call.getType(), call.getType().isNullable() || anyNullable(arguments));
    RexNode result = REX.makeCall(type, call.getOperator(), arguments);
    return SqlTypeUtil.isDecimal(type) ? arithmetic.fitDecimal(result, type) : result;
  }

  /** A function such as ABS, which keeps a whole number whole. */
  private RexNode onEitherNumber(RexCall call, List<RexNode> operands) {

    return REX.makeCall(
        type(DataType.ANY),
        SqlStdOperatorTable.CASE,
        List.of(
            strict(type(DataType.BOOLEAN), DynamicValues.class, "isWhole", operands.get(0)),
            box(with(call, operands, DataType.BIGINT)),
            box(with(call, operands, DataType.FLOAT))));
  }

  private RexNode with(RexCall call, List<RexNode> operands, DataType firstType) {
    List<RexNode> typed = new ArrayList<>(operands);
    typed.set(0, casts.use(operands.get(0), firstType));
    return lower(call.clone(type(firstType), typed), typed);
  }

  private RexNode plugin(ScalarFunction function, List<RexNode> operands) {
    List<RexNode> arguments = new ArrayList<>();
    for (DataType type : function.parameterTypes()) {
      arguments.add(box(casts.use(operands.get(arguments.size()), type)));
    }
    RexNode list = lenient(type(DataType.array(DataType.ANY)), Nested.class, "list", arguments);
    return unbox(
        lenient(
            type(DataType.ANY),
            CalciteValues.class,
            "call",
            List.of(calls.constant(function), list)),
        type(function.resultType()));
  }
}
