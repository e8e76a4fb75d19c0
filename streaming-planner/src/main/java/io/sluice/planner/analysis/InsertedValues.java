package io.sluice.planner.analysis;

import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.statement.Constant;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values of a statement that need no planning, which in an INSERT nearly all are. A value
 * comes out in the Java class that says what it is: a point in time as an {@link Instant}, never as
 * a number that a stream would read in its own unit.
 */
public final class InsertedValues {
  private InsertedValues() {}

  /** Whether {@link #of} reads it. */
  public static boolean needsNoPlan(SqlLiteral literal) {
    return switch (literal.getTypeName()) {
      case NULL, BOOLEAN, CHAR, DECIMAL, DOUBLE -> true;
      default -> time(literal) != null;
    };
  }

  public static @Nullable Object of(SqlLiteral literal) {
    return switch (literal.getTypeName()) {
      case NULL, BOOLEAN -> literal.getValue();
      case CHAR -> literal.getValueAs(String.class);
      case DECIMAL, DOUBLE ->
          number(literal.getValueAs(BigDecimal.class), ((SqlNumericLiteral) literal).isExact());
      default -> time(literal);
    };
  }

  /** Whether it is a literal that needs no plan, or an ARRAY or ROW of only such. */
  public static boolean isConstant(SqlNode value) {
    return value instanceof SqlLiteral literal
        ? needsNoPlan(literal)
        : hasMembers(value)
            && ((SqlCall) value).getOperandList().stream().allMatch(InsertedValues::isConstant);
  }

  /** The value of a node that {@link #isConstant}. */
  public static @Nullable Object ofConstant(SqlNode value) {
    return value instanceof SqlLiteral literal
        ? of(literal)
        : ((SqlCall) value)
            .getOperandList().stream().<@Nullable Object>map(InsertedValues::ofConstant).toList();
  }

  static boolean hasMembers(SqlNode value) {
    return value.getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR || value.getKind() == SqlKind.ROW;
  }

  static Object number(BigDecimal number, boolean exact) {
    if (!exact) {
      // One that is too large is left for its column to refuse.
      return Double.isInfinite(number.doubleValue()) ? number : (Object) number.doubleValue();
    }
    return number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE
        ? (Object) number.longValue()
        : number;
  }

  private static @Nullable Object time(SqlLiteral literal) {
    return LiteralForm.of(literal) == LiteralForm.DATE
        ? LiteralForm.DATE.value("'" + ((SqlUnknownLiteral) literal).getValue() + "'")
        : SqlLiterals.instant(literal).map(Instant::ofEpochMilli).orElse(null);
  }

  /** A typed value in the class that says what it is. A STRUCT is the list of its fields. */
  public static @Nullable Object natural(Constant constant) {
    return natural(constant, constant.type());
  }

  /**
   * As the other, for a place of the wanted type. Where that has no fields to take those of a
   * STRUCT in their order, they keep their names.
   */
  public static @Nullable Object natural(Constant constant, DataType wanted) {
    Object value = constant.value();
    DataType type = constant.type();
    if (!(value instanceof List<?> list) || type.kind() == TypeKind.ANY || !isNested(wanted)) {
      return PlainValues.of(value, type);
    }
    List<@Nullable Object> members = new ArrayList<>();
    for (Object member : list) {
      int index = members.size();
      members.add(
          natural(new Constant(memberType(type, index), member), memberType(wanted, index)));
    }
    return members;
  }

  /** The type of an ARRAY's element or a STRUCT's field, or ANY if there is none. */
  public static DataType memberType(DataType type, int index) {
    int field = type.kind() == TypeKind.ARRAY ? 0 : index;
    return field < type.fields().size() ? type.fields().get(field).type() : DataType.ANY;
  }

  private static boolean isNested(DataType type) {
    return type.kind() == TypeKind.ARRAY || type.kind() == TypeKind.STRUCT;
  }
}
