package io.sluice.planner.codegen;

import static java.util.Objects.requireNonNull;

import io.sluice.core.convert.Narrowing;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.planner.runtime.CalciteValues;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/** Reads Calcite's literals. */
public final class Literals {
  private Literals() {}

  /** The literal's value in the boxed form of its type. */
  public static @Nullable Object value(RexLiteral literal) {
    if (literal.isNull()) {
      return null;
    }
    DataType type = SluiceTypeFactory.toSluice(literal.getType());
    return switch (type.kind()) {
      case BOOLEAN -> literal.getValueAs(Boolean.class);
      case FLOAT -> literal.getValueAs(Double.class);
      case DECIMAL ->
          Narrowing.fitDecimal(requireNonNull(literal.getValueAs(BigDecimal.class)), type);
      case STRING -> literal.getValueAs(String.class);
      case BYTEA -> Bytes.wrap(requireNonNull(literal.getValueAs(byte[].class)));
      case DATE, TIME -> CalciteValues.box(literal.getValueAs(Integer.class));
      case ANY, ARRAY, STRUCT ->
          throw new IllegalArgumentException("Not a plain literal: " + literal);
      default -> literal.getValueAs(Long.class);
    };
  }

  /** A literal that Calcite has retyped to ANY, with the type that its value really has. */
  static RexNode withOwnType(RexLiteral literal) {
    RexBuilder rex = RuntimeCalls.REX;
    Comparable<?> value = literal.getValue();
    if (value instanceof BigDecimal number) {
      return literal.getTypeName() == SqlTypeName.DOUBLE
          ? rex.makeApproxLiteral(number)
          : rex.makeExactLiteral(number);
    }
    if (value instanceof Double number) {
      return rex.makeApproxLiteral(number, RuntimeCalls.notNull(RuntimeCalls.type(DataType.FLOAT)));
    }
    if (value instanceof NlsString text) {
      return rex.makeLiteral(text.getValue());
    }
    if (value instanceof Boolean flag) {
      return rex.makeLiteral(flag);
    }
    if (value instanceof ByteString bytes) {
      return rex.makeBinaryLiteral(bytes);
    }
    return switch (literal.getTypeName()) {
      case TIMESTAMP ->
          rex.makeTimestampLiteral(requireNonNull(literal.getValueAs(TimestampString.class)), 3);
      case DATE -> rex.makeDateLiteral(requireNonNull(literal.getValueAs(DateString.class)));
      default -> rex.makeTimeLiteral(requireNonNull(literal.getValueAs(TimeString.class)), 3);
    };
  }
}
