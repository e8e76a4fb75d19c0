package io.sluice.planner.analysis;

import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.statement.Constant;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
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

  /** A typed value in the class that says what it is. */
  public static @Nullable Object natural(Constant constant) {
    Object value = constant.value();
    if (value == null) {
      return null;
    }
    DataType type = constant.type();
    return switch (type.kind()) {
      case ARRAY, STRUCT -> {
        List<@Nullable Object> members = new ArrayList<>();
        for (Object member : (List<?>) value) {
          int index = type.kind() == TypeKind.ARRAY ? 0 : members.size();
          members.add(natural(new Constant(type.fields().get(index).type(), member)));
        }
        yield members;
      }
      default -> PlainValues.scalar(value, type);
    };
  }
}
