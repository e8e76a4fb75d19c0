package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.*;

import io.sluice.core.batch.RowMemory;
import io.sluice.core.convert.Casts;
import io.sluice.core.convert.Narrowing;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.runtime.Arithmetic;
import io.sluice.planner.runtime.DynamicValues;
import io.sluice.planner.runtime.Texts;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Conversions between types: written casts, and those that a use of a value implies. */
final class CastLowering {
  private final RuntimeCalls calls;

  /** The decimals that {@link #constant} has made, which Calcite no longer knows as literals. */
  private final Map<RexNode, BigDecimal> decimals = new HashMap<>();

  CastLowering(RuntimeCalls calls) {
    this.calls = calls;
  }

  /** A CAST. Calcite's own code is kept only where it is both right and quick. */
  RexNode cast(RexNode value, RelDataType target, boolean safe) {
    RelDataType source = value.getType();
    if (RexUtil.isNullLiteral(value, false)) {
      return REX.makeNullLiteral(target);
    }
    if (SqlTypeUtil.isInterval(source) || SqlTypeUtil.isInterval(target)) {
      return calciteCast(value, target, safe);
    }
    DataType from = SluiceTypeFactory.toSluice(source);
    DataType to = SluiceTypeFactory.toSluice(target);
    if (hasLength(target) && !SqlTypeUtil.equalSansNullability(TYPES, source, target)) {
      RexNode whole = from.equals(to) ? value : cast(value, type(to), safe);
      return target.getSqlTypeName() == SqlTypeName.VARCHAR
          ? strict(
              target,
              Texts.class,
              "left",
              whole,
              REX.makeExactLiteral(BigDecimal.valueOf(target.getPrecision())))
          : padded(whole, target, safe);
    }
    if (from.equals(to)
        && TYPES.getJavaClass(notNull(source)).equals(TYPES.getJavaClass(notNull(target)))) {
      return value;
    }
    if (from.kind().isInteger() && (to.kind() == TypeKind.FLOAT || to.kind() == TypeKind.BIGINT)) {
      return widen(value, target);
    }
    if (from.kind() == TypeKind.DATETIME && to.kind() == TypeKind.STRING) {
      return strict(target, Casts.class, "instantText", value);
    }
    if (isTemporal(from) && isTemporal(to) && (from.kind() != TypeKind.TIME || from.equals(to))) {
      return calciteCast(value, target, safe);
    }
    if (from.kind() == TypeKind.DATETIME && SqlTypeUtil.isNumeric(target)) {
      return cast(widen(value, type(DataType.BIGINT)), target, safe);
    }
    if (to.kind() == TypeKind.FLOAT && decimals.containsKey(value)) {
      return constant(Casts.cast(decimals.get(value), from, to), target);
    }
    if (value instanceof RexLiteral literal && !safe) {
      return fold(literal, from, target);
    }
    if (to.kind().isInteger() && !safe && from.kind() == TypeKind.FLOAT) {
      return strict(target, Casts.class, "whole", value, calls.constant(to));
    }
    if (to.kind().isInteger() && !safe && from.kind().isInteger()) {
      return strict(target, Narrowing.class, "fit", value, calls.constant(to));
    }
    if (from.kind() == TypeKind.ANY
        && !safe
        && (to.kind() == TypeKind.DATETIME || to.kind() == TypeKind.FLOAT)) {
      return strict(
          target, Casts.class, to.kind() == TypeKind.FLOAT ? "real" : "instantOfAny", value);
    }
    if (to.kind() == TypeKind.ANY
        && (from.kind().isInteger()
            || from.kind() == TypeKind.FLOAT
            || from.kind() == TypeKind.STRING)) {
      return box(value);
    }
    if (from.kind().isInteger() && to.equals(DataType.decimal(19, 0))) {
      return strict(target, Arithmetic.class, "decimal", value);
    }
    return unbox(
        lenient(
            type(DataType.ANY),
            Casts.class,
            safe ? "tryCast" : "cast",
            List.of(box(value), calls.constant(from), calls.constant(to))),
        target);
  }

  RexNode cast(RexNode value, DataType target) {
    return cast(value, type(target), false);
  }

  RexNode constant(@Nullable Object value, RelDataType type) {
    if (value instanceof Double number
        && Double.isFinite(number)
        && SqlTypeUtil.isApproximateNumeric(type)) {
      return REX.makeApproxLiteral(number, notNull(type));
    }
    RexNode constant =
        value == null ? REX.makeNullLiteral(type) : unbox(calls.constant(value), type);
    if (value instanceof BigDecimal decimal) {
      decimals.put(constant, decimal);
    }
    return constant;
  }

  /** Unlike a cast, a use never reads a number out of text or drops a fraction. */
  RexNode use(RexNode value, DataType wanted) {
    if (!SluiceTypeFactory.isAny(value.getType())) {
      return cast(value, wanted);
    }
    return switch (wanted.kind()) {
      case BOOLEAN -> strict(type(wanted), DynamicValues.class, "toBoolean", value);
      case FLOAT -> strict(type(wanted), DynamicValues.class, "toFloat", value);
      case TINYINT, SMALLINT, INTEGER, BIGINT ->
          cast(strict(type(DataType.BIGINT), DynamicValues.class, "toWhole", value), wanted);
      case ARRAY ->
          cast(
              strict(type(DataType.array(DataType.ANY)), DynamicValues.class, "toArray", value),
              wanted);
      default -> cast(value, wanted);
    };
  }

  /** A literal that does not fit is refused now, rather than failing every row. */
  private RexNode fold(RexLiteral literal, DataType from, RelDataType target) {
    return constant(
        Casts.cast(Literals.value(literal), from, SluiceTypeFactory.toSluice(target)), target);
  }

  private RexNode padded(RexNode value, RelDataType target, boolean safe) {
    RowMemory.check(target.getPrecision());
    return calls.made(calciteCast(value, target, safe));
  }

  private static RexNode calciteCast(RexNode value, RelDataType target, boolean safe) {
    return REX.makeAbstractCast(
        SqlParserPos.ZERO,
        TYPES.enforceTypeWithNullability(target, safe || value.getType().isNullable()),
        value,
        safe);
  }

  private static boolean hasLength(RelDataType type) {
    return SqlTypeUtil.isString(type) && type.getPrecision() != RelDataType.PRECISION_NOT_SPECIFIED;
  }

  private static boolean isTemporal(DataType type) {
    return type.kind() == TypeKind.DATETIME
        || type.kind() == TypeKind.DATE
        || type.kind() == TypeKind.TIME;
  }
}
