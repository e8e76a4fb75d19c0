package io.sluice.driver.append;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.value.JavaTypes;
import io.sluice.jdbc.RecordAppender;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.sql.SQLException;
import java.util.List;

/** Appends the components of records as fields, without boxing primitive ones. */
public final class ComponentAppender<R extends Record> implements RecordAppender<R> {
  /** Appends one component of a record. */
  private interface Copier {
    void copy(Record row) throws Throwable;
  }

  private final FieldAppender fields;
  private final Copier[] copiers;

  public ComponentAppender(FieldAppender fields, Class<R> recordClass) throws SQLException {
    this.fields = fields;
    List<RecordComponent> components =
        RecordMatch.inColumnOrder(recordClass, fields.columns(), "stream " + fields.stream());
    this.copiers = new Copier[components.size()];
    for (int i = 0; i < copiers.length; i++) {
      copiers[i] = copier(components.get(i));
    }
  }

  @Override
  public void append(R row) throws SQLException {
    Arguments.present(row, "The record");
    try {
      for (Copier copier : copiers) {
        copier.copy(row);
      }
    } catch (SQLException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw fields.discardRow(
          SqlState.INVALID_VALUE.code(), "The record cannot be read (" + e + ")");
    }
    fields.endRow();
  }

  @Override
  public void flush() throws SQLException {
    fields.flush();
  }

  @Override
  public void close() throws SQLException {
    fields.close();
  }

  private Copier copier(RecordComponent component) throws SQLException {
    Class<?> type = component.getType();
    if (type == long.class || type == int.class || type == short.class || type == byte.class) {
      MethodHandle getter = getter(component, long.class);
      return row -> fields.append((long) getter.invokeExact(row));
    }
    if (type == double.class || type == float.class) {
      MethodHandle getter = getter(component, double.class);
      return row -> fields.append((double) getter.invokeExact(row));
    }
    if (type == boolean.class) {
      MethodHandle getter = getter(component, boolean.class);
      return row -> fields.append((boolean) getter.invokeExact(row));
    }
    if (type == String.class) {
      MethodHandle getter = getter(component, String.class);
      return row -> fields.append((String) getter.invokeExact(row));
    }
    MethodHandle getter = getter(component, Object.class);
    return row -> fields.append((Object) getter.invokeExact(row));
  }

  private static MethodHandle getter(RecordComponent component, Class<?> result)
      throws SQLException {
    try {
      return MethodHandles.lookup()
          .unreflect(JavaTypes.accessor(component))
          .asType(MethodType.methodType(result, Record.class));
    } catch (IllegalAccessException e) {
      throw SqlState.INVALID_ARGUMENT.exception(
          "The record's component " + component.getName() + " cannot be read", e);
    }
  }
}
