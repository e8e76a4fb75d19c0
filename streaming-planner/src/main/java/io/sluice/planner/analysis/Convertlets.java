package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.planner.function.FloatOperator;
import io.sluice.planner.function.FunctionTrait;
import io.sluice.planner.function.OuterReference;
import io.sluice.planner.function.RandomOperator;
import io.sluice.planner.function.SharedOperands;
import io.sluice.planner.function.SubqueryOperator;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlDatePartFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's conversion of calls to row expressions, except where it rewrites a call in a way that
 * is wrong here: arithmetic and comparisons on ANY would get casts to ANY or to the other operand.
 */
final class Convertlets implements SqlRexConvertletTable {
  /** The units of TIMESTAMPDIFF that always have the same length, in nanoseconds. */
  private static final Map<String, Long> NANOSECONDS_IN =
      Map.of(
          "NANOSECOND",
          1L,
          "MICROSECOND",
          1_000L,
          "MILLISECOND",
          Duration.ofMillis(1).toNanos(),
          "SECOND",
          Duration.ofSeconds(1).toNanos(),
          "MINUTE",
          Duration.ofMinutes(1).toNanos(),
          "HOUR",
          Duration.ofHours(1).toNanos(),
          "DAY",
          Duration.ofDays(1).toNanos(),
          "WEEK",
          Duration.ofDays(7).toNanos());

  /** By the position of the call, an object that all copies of the call share. */
  private final IdentityHashMap<SqlParserPos, RandomOperator> randoms = new IdentityHashMap<>();

  private final Set<RexNode> converted = Sets.newIdentityHashSet();

  @Override
  public @Nullable SqlRexConvertlet get(SqlCall call) {
    SqlRexConvertlet convertlet = convertletOf(call);
    return convertlet == null
        ? null
        : (context, same) -> {
          RexNode result = convertlet.convertCall(context, same);
          if (call.getKind() != SqlKind.AND && call.getKind() != SqlKind.OR) {
            result = SharedOperands.share(context.getRexBuilder(), result, this::isOperand);
          }
          converted.add(result);
          return result;
        };
  }

  private boolean isOperand(RexNode part) {
    return converted.contains(part)
        || (part instanceof RexCall call && call.getOperator() instanceof SubqueryOperator);
  }

  private @Nullable SqlRexConvertlet convertletOf(SqlCall call) {
    SqlRexConvertlet standard = StandardConvertletTable.INSTANCE.get(call);
    if (FunctionTrait.RANDOM.isOf(call.getOperator().getName())) {
      return this::random;
    }
    if (call.getKind() == SqlKind.IS_DISTINCT_FROM
        || call.getKind() == SqlKind.IS_NOT_DISTINCT_FROM) {
      return (context, test) ->
          areFloats(context, test)
              ? distinct(context, test, FloatOperator.IDENTITY, DataType.BIGINT)
              : mayHaveNans(context, test) || hasStructOperand(context, test)
                  ? distinct(context, test, FloatOperator.WITH_EQUAL_NANS, DataType.ANY)
                  : requireNonNull(standard).convertCall(context, test);
    }
    if (call.getKind() == SqlKind.COALESCE || call.getKind() == SqlKind.ITEM) {
      return Convertlets::asWritten;
    }
    if (call.getOperator() instanceof SqlDatePartFunction part) {
      return (context, shorthand) ->
          context.convertExpression(part.rewriteCall(context.getValidator(), shorthand));
    }
    if (call.getOperator() instanceof OuterReference) {
      return (context, reference) -> context.convertExpression(reference.operand(0));
    }
    if (call.getOperator() instanceof UseOperator) {
      return Convertlets::use;
    }
    if (call.getKind() == SqlKind.GREATEST || call.getKind() == SqlKind.LEAST) {
      return (context, extreme) ->
          hasAnyOperand(context, extreme)
              ? extreme(context, extreme)
              : areFloats(context, extreme)
                  ? extremeFloat(context, extreme)
                  : requireNonNull(standard).convertCall(context, extreme);
    }
    if (call.getKind() == SqlKind.TIMESTAMP_DIFF
        && call.operand(0) instanceof SqlIntervalQualifier unit) {
      return (context, difference) -> {
        Long length = NANOSECONDS_IN.get(context.getValidator().validateTimeFrame(unit).name());
        return context
            .getRexBuilder()
            .makeCast(
                context.getValidator().getValidatedNodeType(difference),
                length == null
                    ? calendarDifference(context, difference, requireNonNull(standard))
                    : fixedDifference(context, difference, length));
      };
    }
    if (call.getKind() == SqlKind.NULLIF) {
      return Convertlets::nullIf;
    }
    if (standard != null
        && (call.isA(SqlKind.BINARY_ARITHMETIC) || call.isA(SqlKind.BINARY_COMPARISON))) {
      return (context, binary) ->
          hasAnyOperand(context, binary)
              ? asWritten(context, binary)
              : standard.convertCall(context, binary);
    }
    return standard;
  }

  private static boolean hasAnyOperand(SqlRexContext context, SqlCall call) {
    return call.getOperandList().stream()
            .map(context.getValidator()::getValidatedNodeTypeIfKnown)
            .anyMatch(type -> type != null && SluiceTypeFactory.isAny(type))
        && call.getKind() != SqlKind.IS_DISTINCT_FROM
        && call.getKind() != SqlKind.IS_NOT_DISTINCT_FROM;
  }

  private RexNode random(SqlRexContext context, SqlCall call) {
    RexCall written = (RexCall) asWritten(context, call);
    RandomOperator operator =
        randoms.computeIfAbsent(
            call.getParserPosition(), unused -> new RandomOperator(call.getOperator().getName()));
    return context.getRexBuilder().makeCall(written.getType(), operator, written.getOperands());
  }

  /** Whether the operands are numbers that meet as FLOATs. */
  private static boolean areFloats(SqlRexContext context, SqlCall call) {
    List<RelDataType> types =
        call.getOperandList().stream()
            .map(context.getValidator()::getValidatedNodeTypeIfKnown)
            .filter(Objects::nonNull)
            .toList();
    return types.size() == call.operandCount()
        && types.stream().allMatch(SqlTypeUtil::isNumeric)
        && types.stream().anyMatch(SqlTypeUtil::isApproximateNumeric);
  }

  /** Calcite takes two STRUCTs for distinct only if all their fields are. */
  private static boolean hasStructOperand(SqlRexContext context, SqlCall call) {
    return call.getOperandList().stream()
        .map(context.getValidator()::getValidatedNodeTypeIfKnown)
        .anyMatch(type -> type != null && type.isStruct());
  }

  /** Whether both operands may hold a NaN. */
  private static boolean mayHaveNans(SqlRexContext context, SqlCall call) {
    return call.getOperandList().stream()
        .map(context.getValidator()::getValidatedNodeTypeIfKnown)
        .allMatch(type -> type != null && Values.mayHaveNan(SluiceTypeFactory.toSluice(type)));
  }

  /** Compares what a function makes of the operands, for which all NaNs are one value. */
  private static RexNode distinct(
      SqlRexContext context, SqlCall call, FloatOperator function, DataType result) {
    RexBuilder rex = context.getRexBuilder();
    RelDataType type = SluiceTypeFactory.INSTANCE.toCalcite(result);
    List<RexNode> sides =
        call.getOperandList().stream()
            .map(side -> rex.makeCall(type, function, List.of(context.convertExpression(side))))
            .toList();
    return RelOptUtil.isDistinctFrom(
        rex, sides.get(0), sides.get(1), call.getKind() == SqlKind.IS_NOT_DISTINCT_FROM);
  }

  private static RexNode extremeFloat(SqlRexContext context, SqlCall call) {
    RelDataType type = context.getValidator().getValidatedNodeType(call);
    FloatOperator operator =
        call.getKind() == SqlKind.GREATEST ? FloatOperator.GREATEST : FloatOperator.LEAST;
    return call.getOperandList().stream()
        .map(context::convertExpression)
        .reduce(
            (left, right) -> context.getRexBuilder().makeCall(type, operator, List.of(left, right)))
        .orElseThrow();
  }

  private static RexNode asWritten(SqlRexContext context, SqlCall call) {
    List<RexNode> operands =
        call.getOperandList().stream().map(context::convertExpression).toList();
    RelDataType type = context.getValidator().getValidatedNodeTypeIfKnown(call);
    return type == null
        ? context.getRexBuilder().makeCall(call.getOperator(), operands)
        : context.getRexBuilder().makeCall(type, call.getOperator(), operands);
  }

  private static RexNode use(SqlRexContext context, SqlCall call) {
    RexNode value = context.convertExpression(call.operand(0));
    return SluiceTypeFactory.isAny(value.getType())
        ? context.getRexBuilder().makeCall(call.getOperator(), value)
        : value;
  }

  /** The first value that no other beats; with a NULL among them, none. */
  private static RexNode extreme(SqlRexContext context, SqlCall call) {
    RexBuilder rex = context.getRexBuilder();
    SqlOperator holds =
        call.getKind() == SqlKind.GREATEST
            ? SqlStdOperatorTable.GREATER_THAN_OR_EQUAL
            : SqlStdOperatorTable.LESS_THAN_OR_EQUAL;
    List<RexNode> values = call.getOperandList().stream().map(context::convertExpression).toList();
    RelDataType any = SluiceTypeFactory.INSTANCE.toCalcite(DataType.ANY);
    List<RexNode> branches = new ArrayList<>();
    for (RexNode value : values) {
      branches.add(
          RexUtil.composeConjunction(
              rex, values.stream().map(other -> rex.makeCall(holds, value, other)).toList()));
      branches.add(value);
    }
    branches.add(rex.makeNullLiteral(any));
    return rex.makeCall(any, SqlStdOperatorTable.CASE, branches);
  }

  /** Backwards in time, Calcite would count a month that is some hours short, or only begun. */
  private static RexNode calendarDifference(
      SqlRexContext context, SqlCall call, SqlRexConvertlet standard) {
    RexBuilder rex = context.getRexBuilder();
    SqlCall reversed =
        call.getOperator()
            .createCall(
                call.getParserPosition(), call.operand(0), call.operand(2), call.operand(1));
    context
        .getValidator()
        .setValidatedNodeType(reversed, context.getValidator().getValidatedNodeType(call));
    RexNode millis = fixedDifference(context, call, Duration.ofMillis(1).toNanos());
    return rex.makeCall(
        SqlStdOperatorTable.CASE,
        rex.makeCall(SqlStdOperatorTable.LESS_THAN, millis, rex.makeBigintLiteral(BigDecimal.ZERO)),
        rex.makeCall(SqlStdOperatorTable.UNARY_MINUS, standard.convertCall(context, reversed)),
        standard.convertCall(context, call));
  }

  /** Calcite would count whole seconds in an INT, and multiply those. */
  private static RexNode fixedDifference(SqlRexContext context, SqlCall call, long unitNanos) {
    RexBuilder rex = context.getRexBuilder();
    RelDataTypeFactory types = context.getTypeFactory();
    RelDataType interval =
        types.createSqlIntervalType(
            new SqlIntervalQualifier(TimeUnit.SECOND, null, call.getParserPosition()));
    RexNode difference =
        rex.makeCall(
            types.createTypeWithNullability(interval, true),
            SqlStdOperatorTable.MINUS_DATE,
            List.of(
                context.convertExpression(call.operand(2)),
                context.convertExpression(call.operand(1))));
    return rex.multiplyDivide(
        rex.decodeIntervalOrDecimal(difference),
        BigDecimal.valueOf(Duration.ofMillis(1).toNanos()),
        BigDecimal.valueOf(unitNanos));
  }

  private static RexNode nullIf(SqlRexContext context, SqlCall call) {
    RexBuilder rex = context.getRexBuilder();
    RexNode value = context.convertExpression(call.operand(0));
    RexNode absent = rex.makeNullLiteral(value.getType());
    RexNode equal =
        rex.makeCall(SqlStdOperatorTable.EQUALS, value, context.convertExpression(call.operand(1)));
    return rex.makeCall(absent.getType(), SqlStdOperatorTable.CASE, List.of(equal, absent, value));
  }
}
