package io.sluice.planner.analysis;

import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.statement.Constant;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.jspecify.annotations.Nullable;

/**
 * Works out the values of an INSERT. Literals and parameters, which nearly all are, need no
 * planning. A value comes out in the Java class that says what it is: a point in time as an {@link
 * Instant}, never as a number that a stream would read in its own unit.
 */
public final class InsertedValues {
  private final List<Constant> parameters;
  private final Function<SqlNode, Constant> evaluator;

  /** The evaluator takes any other expression. */
  public InsertedValues(List<Constant> parameters, Function<SqlNode, Constant> evaluator) {
    this.parameters = parameters;
    this.evaluator = evaluator;
  }

  public List<@Nullable Object> of(List<SqlNode> expressions) {
    List<@Nullable Object> values = new ArrayList<>(expressions.size());
    expressions.forEach(expression -> values.add(of(expression)));
    return values;
  }

  private @Nullable Object of(SqlNode expression) {
    if (expression instanceof SqlDynamicParam parameter) {
      return natural(parameters.get(parameter.getIndex()));
    }
    if (expression.getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR
        || expression.getKind() == SqlKind.ROW) {
      return of(((SqlCall) expression).getOperandList());
    }
    if (expression instanceof SqlLiteral literal) {
      Optional<Long> instant = SqlLiterals.instant(literal);
      if (instant.isPresent()) {
        return Instant.ofEpochMilli(instant.get());
      }
      switch (literal.getTypeName()) {
        case NULL, BOOLEAN -> {
          return literal.getValue();
        }
        case CHAR -> {
          return literal.getValueAs(String.class);
        }
        case DECIMAL, DOUBLE -> {
          return number((SqlNumericLiteral) literal);
        }
        default -> {}
      }
    }
    return natural(evaluator.apply(expression));
  }

  private static Object number(SqlNumericLiteral literal) {
    BigDecimal number = literal.getValueAs(BigDecimal.class);
    if (!literal.isExact()) {
      return number.doubleValue();
    }
    return number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE
        ? (Object) number.longValue()
        : number;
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
