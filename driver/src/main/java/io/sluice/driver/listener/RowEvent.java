package io.sluice.driver.listener;

import io.sluice.driver.frame.Frame;
import io.sluice.driver.result.JdbcObjects;
import io.sluice.jdbc.Event;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row copied from its frame, so that keeping it does not keep the frame. */
final class RowEvent implements Event {
  private final EventShape shape;
  private final @Nullable Object[] values;

  RowEvent(EventShape shape, Frame frame, int row) {
    this.shape = shape;
    this.values = new Object[shape.columns().size()];
    for (int column = 0; column < values.length; column++) {
      values[column] =
          frame.vectors().get(column).box(row, shape.columns().get(column).type().kind());
    }
  }

  @Override
  public @Nullable Object get(String label) {
    return get(label, Object.class);
  }

  @Override
  public <T> @Nullable T get(String label, Class<T> type) {
    int column = shape.indexOf(label);
    Object value = values[column];
    try {
      return value == null ? null : JdbcObjects.as(value, shape.columns().get(column).type(), type);
    } catch (SQLException e) {
      throw new IllegalArgumentException("Column " + label + ": " + e.getMessage(), e);
    }
  }

  @Override
  public Map<String, @Nullable Object> getUnderlying() {
    Map<String, @Nullable Object> all = new LinkedHashMap<>();
    shape.columns().forEach(column -> all.put(column.name(), get(column.name())));
    return Collections.unmodifiableMap(all);
  }

  @Override
  public <R extends Record> R as(Class<R> recordClass) {
    return recordClass.cast(shape.readerOf(recordClass).read(Arrays.asList(values)));
  }

  @Override
  public String toString() {
    return getUnderlying().toString();
  }
}
