package io.sluice.planner.translate;

import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.Objects;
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
