package io.sluice.planner.analysis;

import com.google.common.base.CharMatcher;
import com.google.common.base.Enums;
import io.sluice.core.convert.Casts;
import io.sluice.core.spi.DataType;
import io.sluice.planner.function.Placeholders.Argument;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.types.SluiceTypeFactory;
import io.sluice.planner.types.SluiceTypeSystem;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The literals that can be read with no parser, each with the type that Calcite gives it. */
public enum LiteralForm {
  TEXT,
  NUMBER,
  TIMESTAMP,
  DATE;

  /** Calcite has checks of its own for numbers that are longer or larger. */
  private static final Pattern SHORT_NUMBER =
      Pattern.compile("-?[0-9.]{1,18}([eE][+-]?[0-9]{1,2})?");

  private static final CharMatcher EXPONENT = CharMatcher.anyOf("eE");
  private static final Pattern PLAIN_DATE = Pattern.compile("'[0-9]{4}-[0-9]{2}-[0-9]{2}'");

  /** Null if it has none of these forms. */
  public static @Nullable LiteralForm of(SqlNode node) {
    if (node instanceof SqlUnknownLiteral typed) {
      return Enums.getIfPresent(LiteralForm.class, typed.tag)
          .toJavaUtil()
          .filter(LiteralForm::hasKeyword)
          .orElse(null);
    }
    if (node instanceof SqlCharStringLiteral) {
      return TEXT;
    }
    return node instanceof SqlNumericLiteral ? NUMBER : null;
  }

  public static Argument ofText(String text) {
    return new Argument(
        SqlLiteral.createCharString(text, SqlParserPos.ZERO)
            .createSqlType(SluiceTypeFactory.INSTANCE),
        text);
  }

  public boolean hasKeyword() {
    return this == TIMESTAMP || this == DATE;
  }

  /** Reads the number, or the part in quotes. Null if that is better left to the parser. */
  public @Nullable Argument read(String written) {
    if (this == NUMBER) {
      return SHORT_NUMBER.matcher(written).matches() ? number(written) : null;
    }
    Object value = unquoted(written);
    if (value == null) {
      return null;
    }
    SluiceTypeFactory types = SluiceTypeFactory.INSTANCE;
    return value instanceof String text
        ? ofText(text)
        : new Argument(types.enforceTypeWithNullability(types.toCalcite(type()), false), value);
  }

  /** As {@link #read}, for the value alone and as {@link InsertedValues} gives it. */
  public @Nullable Object value(String written) {
    if (this != NUMBER) {
      return InsertedValues.natural(new Constant(type(), unquoted(written)));
    }
    boolean exact = EXPONENT.matchesNoneOf(written);
    return written.length() <= SluiceTypeSystem.MAX_DIGITS
            && (exact || SHORT_NUMBER.matcher(written).matches())
        ? InsertedValues.number(new BigDecimal(written), exact)
        : null;
  }

  private DataType type() {
    return this == TEXT ? DataType.STRING : this == DATE ? DataType.DATE : DataType.DATETIME;
  }

  private @Nullable Object unquoted(String written) {
    if (CharMatcher.is('\'').countIn(written) % 2 != 0
        || (this == DATE && !PLAIN_DATE.matcher(written).matches())) {
      return null;
    }
    String text = written.substring(1, written.length() - 1).replace("''", "'");
    return this == TEXT ? text : Casts.tryCast(text, DataType.STRING, type());
  }

  private static Argument number(String written) {
    BigDecimal value = new BigDecimal(written);
    boolean approximate = EXPONENT.matchesAnyOf(written);
    String digits = written.substring(written.startsWith("-") ? 1 : 0);
    SqlNumericLiteral literal =
        approximate
            ? SqlLiteral.createApproxNumeric(digits, SqlParserPos.ZERO)
            : SqlLiteral.createExactNumeric(digits, SqlParserPos.ZERO);
    RelDataType type =
        (value.signum() < 0 ? SqlLiteral.createNegative(literal, SqlParserPos.ZERO) : literal)
            .createSqlType(SluiceTypeFactory.INSTANCE);
    if (approximate) {
      return new Argument(type, value.doubleValue());
    }
    return new Argument(type, SqlTypeUtil.isIntType(type) ? (Object) value.longValue() : value);
  }
}
