package io.sluice.planner.types;

import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The precisions of Sluice's types. */
public final class SluiceTypeSystem extends RelDataTypeSystemImpl {
  public static final int MAX_DIGITS = 38;
  static final int MILLISECOND_DIGITS = 3;
  private static final int INTERVAL_DIGITS = 10;

  @Override
  public int getMaxPrecision(SqlTypeName type) {
    return switch (type) {
      case DECIMAL -> MAX_DIGITS;
      case CHAR, VARCHAR, BINARY, VARBINARY -> Integer.MAX_VALUE;
      default -> super.getMaxPrecision(type);
    };
  }

  @Override
  public int getMaxScale(SqlTypeName type) {
    return type == SqlTypeName.DECIMAL ? MAX_DIGITS : super.getMaxScale(type);
  }

  @Override
  public int getDefaultPrecision(SqlTypeName type) {
    return switch (type) {
      case TIMESTAMP, TIME -> MILLISECOND_DIGITS;
      // Calcite's default of two digits refuses INTERVAL '100' SECOND.
      default ->
          SqlTypeName.INTERVAL_TYPES.contains(type)
              ? INTERVAL_DIGITS
              : super.getDefaultPrecision(type);
    };
  }

  /** Otherwise the shorter branch of a CASE is padded with spaces. */
  @Override
  public boolean shouldConvertRaggedUnionTypesToVarying() {
    return true;
  }

  /** Otherwise a remainder has the divisor's type, and so loses a fraction. */
  @Override
  public @Nullable RelDataType deriveDecimalModType(
      RelDataTypeFactory factory, RelDataType left, RelDataType right) {
    boolean exact = SqlTypeUtil.isExactNumeric(left) && SqlTypeUtil.isExactNumeric(right);
    return exact
        ? super.deriveDecimalModType(factory, left, right)
        : factory.leastRestrictive(List.of(left, right));
  }
}
