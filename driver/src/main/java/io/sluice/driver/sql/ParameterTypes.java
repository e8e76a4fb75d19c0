package io.sluice.driver.sql;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SelfWrapper;
import io.sluice.driver.frame.ValueType;
import java.sql.ParameterMetaData;
import java.sql.SQLException;
import java.util.List;

/** The types that a prepared statement expects for its parameters. */
final class ParameterTypes implements ParameterMetaData, SelfWrapper {
  private final List<ValueType> types;

  ParameterTypes(List<ValueType> types) {
    this.types = types;
  }

  @Override
  public int getParameterCount() {
    return types.size();
  }

  @Override
  public int getParameterType(int position) throws SQLException {
    return type(position).kind().jdbcType();
  }

  @Override
  public String getParameterTypeName(int position) throws SQLException {
    return type(position).jdbcName();
  }

  @Override
  public String getParameterClassName(int position) throws SQLException {
    return type(position).kind().jdbcClass().getName();
  }

  @Override
  public int getPrecision(int position) throws SQLException {
    return type(position).jdbcPrecision();
  }

  @Override
  public int getScale(int position) throws SQLException {
    return type(position).jdbcScale();
  }

  @Override
  public boolean isSigned(int position) throws SQLException {
    return type(position).kind().isNumber();
  }

  @Override
  public int isNullable(int position) throws SQLException {
    Arguments.index(position, types.size(), "parameter");
    return parameterNullable;
  }

  @Override
  public int getParameterMode(int position) throws SQLException {
    Arguments.index(position, types.size(), "parameter");
    return parameterModeIn;
  }

  private ValueType type(int position) throws SQLException {
    return types.get(Arguments.index(position, types.size(), "parameter"));
  }
}
