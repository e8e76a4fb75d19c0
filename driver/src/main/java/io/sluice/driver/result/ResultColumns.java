package io.sluice.driver.result;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SelfWrapper;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.TableName;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;

/** The names and types of a result's columns. */
public final class ResultColumns implements ResultSetMetaData, SelfWrapper {
  private static final int UNBOUNDED_DISPLAY_SIZE = 255;

  private final List<NamedType> columns;

  private final List<TableName> tables;

  /** The tables are one for each column, or none. */
  public ResultColumns(List<NamedType> columns, List<TableName> tables) {
    this.columns = columns;
    this.tables = tables;
  }

  @Override
  public int getColumnCount() {
    return columns.size();
  }

  @Override
  public String getColumnLabel(int column) throws SQLException {
    return named(column).name();
  }

  @Override
  public String getColumnName(int column) throws SQLException {
    return named(column).name();
  }

  @Override
  public int getColumnType(int column) throws SQLException {
    return type(column).kind().jdbcType();
  }

  @Override
  public String getColumnTypeName(int column) throws SQLException {
    return type(column).jdbcName();
  }

  @Override
  public String getColumnClassName(int column) throws SQLException {
    return type(column).kind().jdbcClass().getName();
  }

  @Override
  public int getPrecision(int column) throws SQLException {
    return type(column).jdbcPrecision();
  }

  @Override
  public int getScale(int column) throws SQLException {
    return type(column).jdbcScale();
  }

  @Override
  public boolean isSigned(int column) throws SQLException {
    return type(column).kind().isNumber();
  }

  @Override
  public boolean isCaseSensitive(int column) throws SQLException {
    return type(column).kind() == ValueKind.STRING;
  }

  @Override
  public int getColumnDisplaySize(int column) throws SQLException {
    int precision = getPrecision(column);
    return switch (type(column).kind()) {
      case BOOLEAN -> "false".length();
      case FLOAT -> Double.toString(-Double.MIN_NORMAL).length();
      case DECIMAL -> precision + "-0.".length();
      case TINYINT, SMALLINT, INTEGER, BIGINT -> precision + "-".length();
      case DATETIME, DATE, TIME -> precision;
      case STRING, BYTEA, ARRAY, STRUCT, ANY -> UNBOUNDED_DISPLAY_SIZE;
    };
  }

  @Override
  public int isNullable(int column) throws SQLException {
    check(column);
    return columnNullable;
  }

  @Override
  public boolean isAutoIncrement(int column) throws SQLException {
    check(column);
    return false;
  }

  @Override
  public boolean isSearchable(int column) throws SQLException {
    check(column);
    return true;
  }

  @Override
  public boolean isCurrency(int column) throws SQLException {
    check(column);
    return false;
  }

  @Override
  public boolean isReadOnly(int column) throws SQLException {
    check(column);
    return true;
  }

  @Override
  public boolean isWritable(int column) throws SQLException {
    check(column);
    return false;
  }

  @Override
  public boolean isDefinitelyWritable(int column) throws SQLException {
    check(column);
    return false;
  }

  @Override
  public String getSchemaName(int column) throws SQLException {
    return table(column).schema();
  }

  @Override
  public String getTableName(int column) throws SQLException {
    return table(column).table();
  }

  @Override
  public String getCatalogName(int column) throws SQLException {
    check(column);
    return "";
  }

  private void check(int column) throws SQLException {
    Arguments.index(column, columns.size(), "column");
  }

  private TableName table(int column) throws SQLException {
    check(column);
    return tables.isEmpty() ? TableName.NONE : tables.get(column - 1);
  }

  private NamedType named(int column) throws SQLException {
    return columns.get(Arguments.index(column, columns.size(), "column"));
  }

  private ValueType type(int column) throws SQLException {
    return named(column).type();
  }
}
