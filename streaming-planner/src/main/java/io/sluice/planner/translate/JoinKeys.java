package io.sluice.planner.translate;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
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

  /**
   * As {@link #of}, but an ANY beside a DATE or TIME is read as {@code =} reads it, and not only in
   * one spelling. A continuous join cannot do so, as the types of its keys are in its checkpoints.
   */
  static JoinKeys ofFinite(RexNode left, RexNode right) {
    List<TypeKind> kinds =
        Stream.of(left, right)
            .map(side -> SluiceTypeFactory.toSluice(side.getType()).kind())
            .toList();
    if (!kinds.contains(TypeKind.ANY)
        || !(kinds.contains(TypeKind.DATE) || kinds.contains(TypeKind.TIME))) {
      return of(left, right);
    }
    RelDataType type =
        SluiceTypeFactory.INSTANCE.toCalcite(
            kinds.contains(TypeKind.DATE) ? DataType.DATETIME : DataType.TIME);
    return new JoinKeys(left, right).map(side -> Expressions.cast(side, type));
  }

  /** Whether both may be NaN. A hash table takes two of those for equal, and {@code =} does not. */
  boolean mayBothBeNan() {
    return Expressions.mayBeNan(left) && Expressions.mayBeNan(right);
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
