package io.sluice.gateway.avatica;

import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.TableName;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import java.sql.DatabaseMetaData;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.avatica.AvaticaParameter;
import org.apache.calcite.avatica.ColumnMetaData;
import org.apache.calcite.avatica.ColumnMetaData.Rep;
import org.apache.calcite.avatica.Meta;

/** Describes columns and parameters so that stock clients can read them in either serialization. */
final class StockTypes {
  private static final int UNKNOWN_DISPLAY_SIZE = -1;

  private StockTypes() {}

  static Meta.Signature signature(
      String sql, List<ValueType> parameters, List<NamedType> columns, List<TableName> tables) {
    List<ColumnMetaData> described = new ArrayList<>();
    for (NamedType column : columns) {
      described.add(
          column(
              described.size(),
              column,
              tables.isEmpty() ? TableName.NONE : tables.get(described.size())));
    }
    List<AvaticaParameter> expected = new ArrayList<>();
    for (ValueType type : parameters) {
      expected.add(
          new AvaticaParameter(
              type.kind().isNumber(),
              type.jdbcPrecision(),
              type.jdbcScale(),
              type.kind().jdbcType(),
              type.jdbcName(),
              type.kind().jdbcClass().getName(),
              "?" + expected.size()));
    }
    return Meta.Signature.create(
        described,
        sql,
        expected,
        Meta.CursorFactory.LIST,
        columns.isEmpty() ? Meta.StatementType.OTHER_DML : Meta.StatementType.SELECT);
  }

  /** Whether stock clients get the type as JSON text, because they cannot decode it themselves. */
  static boolean isSentAsText(ValueType type) {
    if (type.kind() != ValueKind.ARRAY) {
      return type.kind() == ValueKind.STRUCT;
    }
    ValueKind element = type.member(0).kind();
    return !(element.isNumber() || element == ValueKind.STRING || element == ValueKind.BOOLEAN);
  }

  /** The type in which stock clients get a column. */
  static ValueType received(ValueType type) {
    return isSentAsText(type) ? ValueType.of(ValueKind.STRING) : type;
  }

  private static ColumnMetaData column(int ordinal, NamedType column, TableName table) {
    ValueType type = received(column.type());
    ValueKind kind = type.kind();
    // Avatica takes the digits of a time's fraction from its precision.
    int precision =
        kind == ValueKind.DATETIME || kind == ValueKind.TIME
            ? type.jdbcScale()
            : type.jdbcPrecision();
    // A client reads a whole number that is not marked as signed as an unsigned one.
    return new ColumnMetaData(
        ordinal,
        false,
        true,
        true,
        false,
        DatabaseMetaData.columnNullable,
        kind.isNumber(),
        UNKNOWN_DISPLAY_SIZE,
        column.name(),
        column.name(),
        table.schema(),
        precision,
        type.jdbcScale(),
        table.table(),
        "",
        avaticaType(type),
        true,
        false,
        false,
        kind.jdbcClass().getName());
  }

  private static ColumnMetaData.AvaticaType avaticaType(ValueType type) {
    if (type.kind() != ValueKind.ARRAY) {
      // phoenixdb would read every JAVA_OBJECT as empty bytes. It refuses OTHER, which is better.
      return ColumnMetaData.scalar(
          type.kind() == ValueKind.ANY ? Types.OTHER : type.kind().jdbcType(),
          type.jdbcName(),
          representation(type.kind()));
    }
    ColumnMetaData.AvaticaType element = avaticaType(type.member(0));
    // JSON keeps no number's class, and clients allow for that only outside arrays.
    return ColumnMetaData.array(
        type.member(0).kind().isNumber() ? element.setRep(Rep.NUMBER) : element,
        type.jdbcName(),
        Rep.ARRAY);
  }

  private static Rep representation(ValueKind kind) {
    return switch (kind) {
      case BOOLEAN -> Rep.BOOLEAN;
      case TINYINT, SMALLINT, INTEGER, DATE, TIME -> Rep.INTEGER;
      case BIGINT, DATETIME -> Rep.LONG;
      case FLOAT -> Rep.DOUBLE;
      case DECIMAL -> Rep.NUMBER;
      case STRING -> Rep.STRING;
      case BYTEA -> Rep.BYTE_STRING;
      case ARRAY, STRUCT, ANY -> Rep.OBJECT;
    };
  }
}
