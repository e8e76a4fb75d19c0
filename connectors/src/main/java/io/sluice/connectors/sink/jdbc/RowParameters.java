package io.sluice.connectors.sink.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.connectors.client.jdbc.JdbcDialect;
import io.sluice.connectors.client.jdbc.StoredType;
import io.sluice.connectors.client.jdbc.TableLayout;
import io.sluice.connectors.spi.Change;
import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.sql.PreparedStatement;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Passes the values of a row as parameters, in the form that each column of the table takes. */
record RowParameters(JdbcDialect dialect, TableLayout layout, List<Field> columns, ZoneId zone) {
  private static final Set<Integer> NUMBER_TYPES =
      Set.of(
          Types.TINYINT,
          Types.SMALLINT,
          Types.INTEGER,
          Types.BIGINT,
          Types.REAL,
          Types.FLOAT,
          Types.DOUBLE,
          Types.NUMERIC,
          Types.DECIMAL);

  /** Ample for what a statement has for one column beside its value. */
  private static final int LITERAL_BYTES = 512;

  private static final DateTimeFormatter ISO_TIME =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  /** Sets parameters, from the first given on, to these columns of the row. */
  void set(PreparedStatement statement, int first, List<Integer> chosen, Change row)
      throws SQLException {
    int parameter = first;
    for (int column : chosen) {
      TableLayout.StoredColumn stored = layout.columns().get(column);
      Object value = value(row, column);
      if (value == null) {
        statement.setNull(parameter++, stored.sqlType());
      } else if (value instanceof Object[] elements) {
        // PostgreSQL names an array's type after its element's, with _ before it.
        String element = stored.typeName().replaceFirst("^_", "");
        statement.setArray(parameter++, statement.getConnection().createArrayOf(element, elements));
      } else {
        statement.setObject(parameter++, value);
      }
    }
  }

  /** What the driver is given for one column. An array is an {@code Object[]}. */
  @Nullable Object value(Change row, int column) throws SQLDataException {
    TableLayout.StoredColumn stored = layout.columns().get(column);
    Object plain = plain(row, column);
    if (plain == null) {
      return null;
    }
    if (stored.type() == StoredType.ARRAY && plain instanceof List<?> list) {
      return elements(list);
    }
    Object value = convert(plain, stored.type());
    if (columns.get(column).type().kind() == TypeKind.ANY) {
      value = dialect.ofAnyType(value, NUMBER_TYPES.contains(stored.sqlType()));
    }
    return dialect.toParameter(value, stored.type());
  }

  /** Whether the value is an instant that goes as a local time, which names an earlier one too. */
  boolean isInRepeatedHour(Change row, int column) {
    StoredType type = layout.columns().get(column).type();
    Object plain = plain(row, column);
    return plain != null
        && asTime(plain, type) instanceof Instant instant
        && convert(instant, type) instanceof LocalDateTime local
        && !local.atZone(zone).toInstant().equals(instant);
  }

  /** No less than the row takes in a statement, with its escapes. */
  long bytes(Change row) {
    long bytes = (long) columns.size() * LITERAL_BYTES;
    for (int column = 0; column < columns.size(); column++) {
      Object plain = plain(row, column);
      if (plain == null || plain instanceof Number || plain instanceof Temporal) {
        continue;
      }
      boolean raw = !layout.columns().get(column).type().isText();
      for (byte each :
          raw && plain instanceof Bytes given
              ? given.toArray()
              : PlainValues.text(plain).getBytes(UTF_8)) {
        bytes += each == 0 || each == '\'' || each == '"' || each == '\\' ? 2 : 1;
      }
    }
    return bytes;
  }

  @Nullable Object plain(Change row, int column) {
    return PlainValues.of(row.values().get(column), columns.get(column).type());
  }

  private Object convert(Object plain, StoredType type) {
    if (type.isText() || plain instanceof Map<?, ?> || plain instanceof List<?>) {
      return PlainValues.text(plain);
    }
    Object value = asTime(plain, type);
    if (value instanceof Instant instant) {
      return switch (type) {
        case LONG -> instant.toEpochMilli();
        case INSTANT -> instant.atOffset(ZoneOffset.UTC);
        default -> LocalDateTime.ofInstant(instant, zone);
      };
    }
    if (value instanceof LocalDateTime local && type == StoredType.INSTANT) {
      return local.atZone(zone).toOffsetDateTime();
    }
    return value instanceof Bytes bytes ? bytes.toArray() : value;
  }

  /** What a timestamp column is given becomes an instant or a local time, if it is one. */
  private static Object asTime(Object plain, StoredType type) {
    if (type != StoredType.INSTANT && type != StoredType.LOCAL_TIMESTAMP) {
      return plain;
    }
    if (plain instanceof Long millis) {
      return Instant.ofEpochMilli(millis);
    }
    // A database would drop the text's offset, refuse it, or supply its session's.
    Object time = plain instanceof String text ? parseTime(text) : plain;
    return time instanceof LocalDate date ? date.atStartOfDay() : time;
  }

  private static Object parseTime(String text) {
    try {
      return ISO_TIME.parseBest(
          text.replace(' ', 'T'), Instant::from, LocalDateTime::from, LocalDate::from);
    } catch (DateTimeException e) {
      return text;
    }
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
