package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.*;
import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ScalarFunction;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.Parameter;
import io.sluice.planner.function.PluginOperator;
import io.sluice.planner.runtime.Arithmetic;
import io.sluice.planner.runtime.CalciteValues;
import io.sluice.planner.runtime.DynamicValues;
import io.sluice.planner.runtime.Nested;
import io.sluice.planner.runtime.TextMatching;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Named functions: converts their arguments, and replaces those whose code in Calcite is unsafe.
 */
final class FunctionLowering {
  private final RuntimeCalls calls;
  private final CastLowering casts;
  private final ArithmeticLowering arithmetic;

  FunctionLowering(RuntimeCalls calls, CastLowering casts, ArithmeticLowering arithmetic) {
    this.calls = calls;
    this.casts = casts;
    this.arithmetic = arithmetic;
  }

  RexNode lower(RexCall call, List<RexNode> operands) {
    SqlOperator operator = call.getOperator();
    if (operator instanceof PluginOperator plugin) {
      return plugin(plugin.function(), operands);
    }
    if (!operands.isEmpty()
        && SluiceTypeFactory.isAny(operands.get(0).getType())
        && Functions.parameter(operator, 0) == Parameter.NUMBER) {
      return onEitherNumber(call, operands);
    }
    List<RexNode> arguments = new ArrayList<>();
    for (RexNode operand : operands) {
      arguments.add(convert(operand, Functions.parameter(operator, arguments.size()), arguments));
    }
    return replace(call, arguments).orElseGet(() -> calcites(call, arguments));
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
          case "LIKE", "ILIKE" ->
              strict(
                  type,
                  TextMatching.class,
                  "like",
                  text(arguments, 0),
                  text(arguments, 1),
                  text(arguments, 2),
                  REX.makeLiteral(name.equals("ILIKE")));
          case "SIMILAR TO" ->
              strict(
                  type,
                  TextMatching.class,
                  "similar",
                  text(arguments, 0),
                  text(arguments, 1),
                  text(arguments, 2));
          case "RLIKE", "REGEXP_LIKE" -> regex(type, "contains", arguments);
          case "REGEXP_EXTRACT" -> regex(type, "extract", arguments);
          case "REGEXP_REPLACE" -> regex(type, "replace", arguments);
          case "REPEAT" -> withBoundedLength(call, arguments, text(arguments, 0));
          case "LPAD", "RPAD" -> withBoundedLength(call, arguments, REX.makeLiteral(" "));
          case "CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "CURRENT_DATE", "CURRENT_TIME", "LOCALTIME" ->
              casts.cast(strict(type(DataType.DATETIME), CalciteValues.class, "now"), type, false);
          case "UNIX_SECONDS" ->
              strict(
                  type,
                  Arithmetic.class,
                  "wholeSeconds",
                  casts.cast(arguments.get(0), DataType.DATETIME));
          case "SORT_ARRAY", "ARRAY_REVERSE" -> onCopy(call, arguments);
          case "ARRAY_MAX", "ARRAY_MIN" ->
              unbox(REX.makeCall(type(DataType.ANY), call.getOperator(), arguments), type);
          default -> null;
        });
  }

  private RexNode convert(RexNode operand, Parameter parameter, List<RexNode> earlier) {
    return switch (parameter) {
      case INTEGER, FLOAT, BIGINT -> casts.use(operand, parameter.type().orElseThrow());
      case ELEMENT ->
          box(
              casts.cast(
                  operand, requireNonNull(earlier.get(0).getType().getComponentType()), false));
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

  private RexNode regex(RelDataType type, String method, List<RexNode> arguments) {
    if (arguments.get(1) instanceof RexLiteral literal
        && Literals.value(literal) instanceof String regex) {
      TextMatching.compile(regex);
    }
    return strict(
        type,
        TextMatching.class,
        method,
        IntStream.range(0, arguments.size())
            .mapToObj(i -> text(arguments, i))
            .toArray(RexNode[]::new));
  }

  /** Calcite's function changes its array, which other queries share. */
  private RexNode onCopy(RexCall call, List<RexNode> arguments) {
    List<RexNode> copied = new ArrayList<>(arguments);
    copied.set(0, strict(arguments.get(0).getType(), Nested.class, "copy", arguments.get(0)));
    return calcites(call, copied);
  }

  private RexNode withBoundedLength(RexCall call, List<RexNode> arguments, RexNode repeated) {
    List<RexNode> bounded = new ArrayList<>(arguments);
    bounded.set(
        1,
        strict(type(DataType.INTEGER), Arithmetic.class, "textLength", arguments.get(1), repeated));
    return calcites(call, bounded);
  }

  private RexNode text(List<RexNode> arguments, int index) {
    return index < arguments.size()
        ? casts.use(arguments.get(index), DataType.STRING)
        : REX.makeLiteral("");
  }
}
