package io.sluice.planner.analysis;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.sluice.core.spi.DataType;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.HashMap;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.type.SqlTypeCoercionRule;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.implicit.TypeCoercionImpl;
import org.jspecify.annotations.Nullable;

/** Calcite's implicit conversions, and epoch milliseconds wherever a DATETIME is compared. */
final class Coercions extends TypeCoercionImpl {
  /** The casts that Calcite has, and those of bytes to whole numbers. */
  static final SqlTypeCoercionRule CASTS = withBytesAsNumbers();

  Coercions(RelDataTypeFactory types, SqlValidator validator) {
    super(types, validator);
  }

  @Override
  public @Nullable RelDataType commonTypeForBinaryComparison(
      @Nullable RelDataType left, @Nullable RelDataType right) {
    if (left != null && right != null) {
      boolean leftIsTime = SqlTypeUtil.isTimestamp(left);
      if (leftIsTime
          ? SqlTypeUtil.isIntType(right)
          : SqlTypeUtil.isTimestamp(right) && SqlTypeUtil.isIntType(left)) {
        return SluiceTypeFactory.INSTANCE.toCalcite(DataType.DATETIME);
      }
    }
    return super.commonTypeForBinaryComparison(left, right);
  }

  /** Calcite forgets that a widened ARRAY may be NULL, and then fails its own check of a UNION. */
  @Override
  public @Nullable RelDataType getWiderTypeForTwo(
      @Nullable RelDataType left, @Nullable RelDataType right, boolean stringPromotion) {
    RelDataType wider = super.getWiderTypeForTwo(left, right, stringPromotion);
    boolean nullable = (left != null && left.isNullable()) || (right != null && right.isNullable());
    return wider != null && nullable && SqlTypeUtil.isArray(wider)
        ? factory.enforceTypeWithNullability(wider, true)
        : wider;
  }

  private static SqlTypeCoercionRule withBytesAsNumbers() {
    Map<SqlTypeName, ImmutableSet<SqlTypeName>> sources =
        new HashMap<>(SqlTypeCoercionRule.instance().getTypeMapping());
    for (SqlTypeName whole : SqlTypeName.INT_TYPES) {
      sources.merge(
          whole,
          ImmutableSet.copyOf(SqlTypeName.BINARY_TYPES),
          (own, more) -> Sets.union(own, more).immutableCopy());
    }
    return SqlTypeCoercionRule.instance(sources);
  }
}
