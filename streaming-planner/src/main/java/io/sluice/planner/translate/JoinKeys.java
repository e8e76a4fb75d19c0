package io.sluice.planner.translate;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** The two sides of an equality, as keys of one type that are equal just when SQL says so. */
record JoinKeys(RexNode left, RexNode right) {
  static JoinKeys of(RexNode left, RexNode right) {
    List<RelDataType> types = List.of(left.getType(), right.getType());
    RelDataType type =
        types.stream()
            .filter(SqlTypeUtil::isTimestamp)
            .findFirst()
            .orElseGet(
                () ->
                    Objects.requireNonNullElse(
                        SluiceTypeFactory.INSTANCE.leastRestrictive(types), left.getType()));
    return new JoinKeys(
        Expressions.cast(comparable(left, right), type),
        Expressions.cast(comparable(right, left), type));
  }

  /** As {@link #of}, but an ANY beside a DATE, TIME or BYTEA is read as {@code =} reads it. */
  static JoinKeys ofFinite(RexNode left, RexNode right) {
    return readAs(left, right)
        .or(() -> readAs(right, left))
        .map(type -> new JoinKeys(left, right).map(side -> cast(side, type)))
        .orElseGet(() -> of(left, right));
  }

  /**
   * For a continuous join, whose stored keys stay ANY: a value beside a DATE, TIME or BYTEA, in the
   * one spelling that the other side's key has. Empty for any other pair.
   */
  static Optional<RexNode> respelled(RexNode value, RexNode other) {
    return readAs(value, other)
        .map(
            type -> {
              RexNode read = cast(value, type);
              RexNode own = Expressions.cast(read, other.getType());
              // A time of day equals no DATE.
              return Expressions.onlyIf(
                  Expressions.REX.makeCall(SqlStdOperatorTable.EQUALS, read, cast(own, type)),
                  cast(own, DataType.ANY));
            });
  }

  /** The type in which {@code =} reads an ANY value, if the other side's has many spellings. */
  private static Optional<DataType> readAs(RexNode value, RexNode other) {
    if (!SluiceTypeFactory.isAny(value.getType())) {
      return Optional.empty();
    }
    DataType type = SluiceTypeFactory.toSluice(other.getType());
    return switch (type.kind()) {
      case DATE -> Optional.of(DataType.DATETIME);
      case TIME, BYTEA -> Optional.of(type);
      default -> Optional.empty();
    };
  }

  private static RexNode cast(RexNode value, DataType type) {
    return Expressions.cast(value, SluiceTypeFactory.INSTANCE.toCalcite(type));
  }

  /** Keys that are equal where these are, and where both are NULL. None for a nested type. */
  List<JoinKeys> withNulls() {
    DataType type = SluiceTypeFactory.toSluice(left.getType());
    if (type.kind() == TypeKind.ARRAY || type.kind() == TypeKind.STRUCT) {
      return List.of();
    }
    RexBuilder rex = Expressions.REX;
    RelDataType common = SluiceTypeFactory.INSTANCE.toCalcite(type);
    RexNode filler = type.kind() == TypeKind.ANY ? Expressions.ONE : rex.makeZeroLiteral(common);
    return List.of(
        map(key -> rex.makeCall(SqlStdOperatorTable.IS_NULL, key)),
        map(key -> rex.makeCall(common, SqlStdOperatorTable.COALESCE, List.of(key, filler))));
  }

  private JoinKeys map(UnaryOperator<RexNode> function) {
    return new JoinKeys(function.apply(left), function.apply(right));
  }

  /** An ANY value of another kind than the other side's would quietly equal nothing. */
  static RexNode comparable(RexNode value, RexNode other) {
    RelDataType type = other.getType();
    if (!SluiceTypeFactory.isAny(value.getType()) || SluiceTypeFactory.isAny(type)) {
      return value;
    }
    if (SqlTypeUtil.isNumeric(type)) {
      return Expressions.number(value);
    }
    if (!SqlTypeUtil.isCharacter(type) && !SqlTypeUtil.isBoolean(type)) {
      return value;
    }
    RexBuilder rex = Expressions.REX;
    RexNode sample = SqlTypeUtil.isBoolean(type) ? rex.makeLiteral(true) : rex.makeLiteral("");
    return Expressions.onlyIf(
        rex.makeCall(
            SqlStdOperatorTable.IS_NOT_NULL,
            rex.makeCall(SqlStdOperatorTable.EQUALS, value, sample)),
        value);
  }
}
