package io.sluice.planner.translate;

import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Finds the sets of columns that some conditions make equal. */
final class EqualColumns {
  private EqualColumns() {}

  /** The columns of a set have one type, or are all whole numbers. */
  static List<Set<RexInputRef>> in(List<RexNode> conditions) {
    List<Set<RexInputRef>> sets = new ArrayList<>();
    for (RexNode condition : conditions) {
      if (condition instanceof RexCall equality
          && equality.isA(SqlKind.EQUALS)
          && widened(equality.getOperands().get(0)) instanceof RexInputRef left
          && widened(equality.getOperands().get(1)) instanceof RexInputRef right
          && areAlike(left.getType(), right.getType())) {
        Set<RexInputRef> merged = new LinkedHashSet<>(List.of(left, right));
        List<Set<RexInputRef>> touched =
            sets.stream().filter(set -> set.contains(left) || set.contains(right)).toList();
        touched.forEach(merged::addAll);
        sets.removeAll(touched);
        sets.add(merged);
      }
    }
    return sets;
  }

  private static RexNode widened(RexNode value) {
    return RexUtil.isLosslessCast(value)
            && areAlike(value.getType(), ((RexCall) value).getOperands().get(0).getType())
        ? ((RexCall) value).getOperands().get(0)
        : value;
  }

  private static boolean areAlike(RelDataType left, RelDataType right) {
    return (SqlTypeUtil.isIntType(left) && SqlTypeUtil.isIntType(right))
        || (left.getSqlTypeName() == right.getSqlTypeName()
            && left.getSqlTypeName() != SqlTypeName.CHAR
            && SluiceTypeFactory.toSluice(left).equals(SluiceTypeFactory.toSluice(right)));
  }
}
