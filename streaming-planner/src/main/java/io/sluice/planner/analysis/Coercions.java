package io.sluice.planner.analysis;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.sluice.core.spi.DataType;
import io.sluice.planner.types.SluiceTypeFactory;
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
  static final SqlTypeCoercionRule CASTS =
      SqlTypeCoercionRule.instance(
          ImmutableMap.copyOf(
              Maps.transformEntries(
                  SqlTypeCoercionRule.instance().getTypeMapping(),
                  (to, from) ->
                      SqlTypeName.INT_TYPES.contains(to)
                          ? ImmutableSet.<SqlTypeName>builder()
                              .addAll(from)
                              .addAll(SqlTypeName.BINARY_TYPES)
                              .build()
                          : from)));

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
}
