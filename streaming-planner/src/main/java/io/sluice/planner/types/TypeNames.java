package io.sluice.planner.types;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.text.Spelling;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statement.TableElements;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.parser.SqlParserPos;

/** The names of types in column lists and casts. */
public final class TypeNames {
  private static final Map<String, DataType> BY_NAME = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  static {
    name(DataType.BOOLEAN, "BOOLEAN", "BOOL");
    name(DataType.TINYINT, "TINYINT");
    name(DataType.SMALLINT, "SMALLINT", "INT2");
    name(DataType.INTEGER, "INTEGER", "INT", "INT4");
    name(DataType.BIGINT, "BIGINT", "INT8");
    name(DataType.FLOAT, "FLOAT", "DOUBLE", "DOUBLE PRECISION", "REAL", "FLOAT4", "FLOAT8");
    name(DataType.decimal(SluiceTypeSystem.MAX_DIGITS, 0), "DECIMAL", "DEC", "NUMERIC");
    name(
        DataType.STRING,
        "STRING",
        "TEXT",
        "VARCHAR",
        "CHAR",
        "CHARACTER",
        "CHARACTER VARYING",
        "CLOB",
        "CHARACTER LARGE OBJECT");
    name(
        DataType.BYTEA,
        "BYTEA",
        "VARBINARY",
        "BINARY",
        "BINARY VARYING",
        "BLOB",
        "BINARY LARGE OBJECT");
    name(
        DataType.DATETIME,
        "DATETIME",
        "TIMESTAMP",
        "TIMESTAMP WITH TIME ZONE",
        "TIMESTAMP WITH LOCAL TIME ZONE",
        "TIMESTAMP WITHOUT TIME ZONE",
        "TIMESTAMPTZ",
        "TIMESTAMP_LTZ");
    name(DataType.DATE, "DATE");
    name(DataType.TIME, "TIME");
  }

  private TypeNames() {}

  /** The type of a name and the numbers in brackets after it, which only a DECIMAL keeps. */
  public static DataType resolve(String name, List<Integer> sizes, SqlParserPos position) {
    if (name.toUpperCase(Locale.ROOT).endsWith(" ARRAY")) {
      return DataType.array(resolve(name.substring(0, name.lastIndexOf(' ')), sizes, position));
    }
    DataType type = BY_NAME.get(name);
    if (type == null) {
      if (name.toUpperCase(Locale.ROOT).startsWith("FOR ")) {
        throw refuse(
            position, "in place of WATERMARK, write WITH (TIMESTAMP='column', CTI_DELAY='5s')");
      }
      if (name.matches("(?i)(SMALL|BIG)?SERIAL|IDENTITY")) {
        throw SqlText.unsupported(
            position, name + " is not supported: " + TableElements.NO_IDENTITY);
      }
      if (name.toUpperCase(Locale.ROOT).endsWith(" NULL")) {
        throw refuse(
            position, "every column may be NULL; to require values, set STRICT_VALIDATION=TRUE");
      }
      throw refuse(position, "there is no type '%s'; %s".formatted(name, advice(name)));
    }
    if (type.kind() != TypeKind.DECIMAL || sizes.isEmpty()) {
      return type;
    }
    int precision = sizes.get(0);
    int scale = sizes.size() > 1 ? sizes.get(1) : 0;
    if (precision < 1 || precision > SluiceTypeSystem.MAX_DIGITS || scale > precision) {
      throw refuse(
          position,
          "DECIMAL(%d, %d) needs a precision from 1 to %d and a scale no larger than that"
              .formatted(precision, scale, SluiceTypeSystem.MAX_DIGITS));
    }
    return DataType.decimal(precision, scale);
  }

  public static DataType struct(List<Field> fields, SqlParserPos position) {
    if (fields.isEmpty()) {
      throw refuse(position, "a STRUCT needs at least one field");
    }
    return DataType.struct(fields);
  }

  public static void addField(List<Field> fields, SqlIdentifier name, DataType type) {
    if (fields.stream().anyMatch(field -> field.name().equalsIgnoreCase(name.getSimple()))) {
      throw refuse(
          name.getParserPosition(),
          "'" + name.getSimple() + "' is declared twice; names ignore letter case");
    }
    fields.add(new Field(name.getSimple(), type));
  }

  private static String advice(String name) {
    if (name.equalsIgnoreCase("UUID")) {
      return "keep one in a STRING, which the function UUID() gives";
    }
    if (Stream.of(name.split(" ")).anyMatch(BY_NAME::containsKey)) {
      return "commas separate columns, and each has only a name and a type, with no constraint";
    }
    return Spelling.similar(name, BY_NAME.keySet())
        .map(similar -> "did you mean " + similar + "?")
        .orElse(
            "there are BOOLEAN, INT, BIGINT, FLOAT, DECIMAL, STRING, BYTEA, DATETIME, DATE, TIME,"
                + " ARRAY and STRUCT");
  }

  private static void name(DataType type, String... names) {
    for (String name : names) {
      BY_NAME.put(name, type);
    }
  }

  private static SluiceException refuse(SqlParserPos position, String problem) {
    return SqlText.error(ErrorCode.INVALID_DEFINITION, position, problem);
  }
}
