package io.sluice.connectors.sink.jdbc;

import io.sluice.connectors.client.jdbc.StoredType;
import io.sluice.connectors.client.jdbc.TableLayout;
import io.sluice.connectors.spi.Change;
import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.Field;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes the values of a row as parameters, in the form that each column of the table takes. */
record RowParameters(TableLayout layout, List<Field> columns, ZoneId zone) {
  /** Sets the statement's parameters, in order, to these columns of the row. */
  void set(PreparedStatement statement, List<Integer> chosen, Change row) throws SQLException {
    int parameter = 1;
    for (int column : chosen) {
      TableLayout.StoredColumn stored = layout.columns().get(column);
      Object plain = PlainValues.of(row.values().get(column), columns.get(column).type());
      if (plain == null) {
        statement.setNull(parameter++, stored.sqlType());
      } else if (stored.type() == StoredType.ARRAY && plain instanceof List<?> list) {
        // PostgreSQL names an array's type after its element's, with _ before it.
        String element = stored.typeName().replaceFirst("^_", "");
        statement.setArray(
            parameter++, statement.getConnection().createArrayOf(element, elements(list)));
      } else {
        statement.setObject(parameter++, convert(plain, stored));
      }
    }
  }

  private Object convert(Object plain, TableLayout.StoredColumn stored) {
    StoredType type = stored.type();
    if (type == StoredType.TEXT
        || type == StoredType.PADDED_TEXT
        || plain instanceof Map<?, ?>
        || plain instanceof List<?>) {
      return PlainValues.text(plain);
    }
    if (plain instanceof Long millis
        && (type == StoredType.INSTANT || type == StoredType.LOCAL_TIMESTAMP)) {
      return convert(Instant.ofEpochMilli(millis), stored);
    }
    if (plain instanceof Instant instant) {
      if (stored.sqlType() == Types.BIGINT) {
        return instant.toEpochMilli();
      }
      return type == StoredType.INSTANT
          ? instant.atOffset(ZoneOffset.UTC)
          : LocalDateTime.ofInstant(instant, zone);
    }
    if (plain instanceof LocalDate date && type == StoredType.INSTANT) {
      return date.atStartOfDay(zone).toOffsetDateTime();
    }
    return plain instanceof Bytes bytes ? bytes.toArray() : plain;
  }

  private static @Nullable Object[] elements(List<?> list) {
    // PostgreSQL's driver takes bytes only in an array of just that type.
    boolean binary = list.stream().anyMatch(Bytes.class::isInstance);
    @Nullable Object[] elements = binary ? new byte[list.size()][] : new Object[list.size()];
    for (int i = 0; i < elements.length; i++) {
      Object element = list.get(i);
      if (element instanceof Bytes bytes) {
        elements[i] = bytes.toArray();
      } else if (element instanceof List<?> inner) {
        elements[i] = elements(inner);
      } else {
        boolean asText = element instanceof Map<?, ?> || element instanceof Temporal;
        elements[i] = element != null && asText ? PlainValues.text(element) : element;
      }
    }
    return elements;
  }
}
