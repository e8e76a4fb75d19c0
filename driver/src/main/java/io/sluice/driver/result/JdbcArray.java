package io.sluice.driver.result;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.JsonMember;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.value.GetterValues;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An ARRAY value. */
final class JdbcArray implements Array {
  private final List<?> elements;
  private final ValueType elementType;

  JdbcArray(List<?> elements, ValueType elementType) {
    this.elements = elements;
    this.elementType = elementType;
  }

  @Override
  public String getBaseTypeName() {
    return elementType.jdbcName();
  }

  @Override
  public int getBaseType() {
    return elementType.kind().jdbcType();
  }

  @Override
  public Object getArray() throws SQLException {
    return getArray(1, elements.size());
  }

  @Override
  public Object getArray(Map<String, Class<?>> typeMap) throws SQLException {
    return getArray();
  }

  @Override
  public Object getArray(long position, int count) throws SQLException {
    List<?> slice = slice(position, count);
    @Nullable Object[] array =
        (Object[])
            java.lang.reflect.Array.newInstance(elementType.kind().jdbcClass(), slice.size());
    for (int i = 0; i < array.length; i++) {
      array[i] = JdbcObjects.natural(slice.get(i), elementType);
    }
    return array;
  }

  @Override
  public Object getArray(long position, int count, Map<String, Class<?>> typeMap)
      throws SQLException {
    return getArray(position, count);
  }

  @Override
  public ResultSet getResultSet() throws SQLException {
    return getResultSet(1, elements.size());
  }

  @Override
  public ResultSet getResultSet(Map<String, Class<?>> typeMap) throws SQLException {
    return getResultSet();
  }

  @Override
  public ResultSet getResultSet(long position, int count) throws SQLException {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Object element : slice(position, count)) {
      rows.add(
          Arrays.asList(
              position + rows.size(),
              element instanceof JsonMember member ? member.json() : element));
    }
    return FrameResultSet.of(
        List.of(
            new NamedType("INDEX", ValueType.of(ValueKind.INTEGER)),
            new NamedType("VALUE", elementType)),
        rows);
  }

  @Override
  public ResultSet getResultSet(long position, int count, Map<String, Class<?>> typeMap)
      throws SQLException {
    return getResultSet(position, count);
  }

  @Override
  public void free() {}

  @Override
  public String toString() {
    return GetterValues.text(elements, ValueType.array(elementType));
  }

  private List<?> slice(long position, int count) throws SQLException {
    Arguments.checkNotNegative(count, "The count");
    if (position < 1 || position > elements.size() + 1) {
      throw SqlState.INVALID_INDEX.exception(
          "There is no element %d: they count from 1, and there are %d"
              .formatted(position, elements.size()));
    }
    return elements.subList(
        (int) position - 1, (int) Math.min(elements.size(), position - 1 + count));
  }
}
