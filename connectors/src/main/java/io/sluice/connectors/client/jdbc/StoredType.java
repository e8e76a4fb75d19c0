package io.sluice.connectors.client.jdbc;

import io.sluice.connectors.spi.RowWriter;
import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The kinds of column in a database, as far as reading a value or passing a key differs. */
public enum StoredType {
  TEXT,
  PADDED_TEXT,
  BINARY,
  INSTANT,
  LOCAL_TIMESTAMP,
  DATE,
  TIME,
  ARRAY,
  OTHER;

  static StoredType of(ResultSetMetaData columns, int column) throws SQLException {
    String name = String.valueOf(columns.getColumnTypeName(column));
    return switch (columns.getColumnType(column)) {
      case Types.VARCHAR,
          Types.NVARCHAR,
          Types.LONGVARCHAR,
          Types.LONGNVARCHAR,
          Types.CLOB,
          Types.NCLOB ->
          TEXT;
      case Types.CHAR, Types.NCHAR -> PADDED_TEXT;
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
          name.equalsIgnoreCase("uuid") ? OTHER : BINARY;
      case Types.TIMESTAMP_WITH_TIMEZONE -> INSTANT;
      case Types.TIMESTAMP -> name.equals("timestamptz") ? INSTANT : LOCAL_TIMESTAMP;
      case Types.DATE -> DATE;
      case Types.TIME -> TIME;
      case Types.ARRAY -> ARRAY;
      default -> OTHER;
    };
  }

  /** The value, of a class that {@link RowWriter} lists. */
  public @Nullable Object read(ResultSet rows, int column) throws SQLException {
    return switch (this) {
      case TEXT -> rows.getString(column);
      case PADDED_TEXT ->
          Optional.ofNullable(rows.getString(column)).map(String::stripTrailing).orElse(null);
      case BINARY -> rows.getBytes(column);
      case INSTANT ->
          Optional.ofNullable(rows.getObject(column, OffsetDateTime.class))
              .map(OffsetDateTime::toInstant)
              .orElse(null);
      case LOCAL_TIMESTAMP -> rows.getObject(column, LocalDateTime.class);
      case DATE -> rows.getObject(column, LocalDate.class);
      case TIME -> rows.getObject(column, LocalTime.class);
      case ARRAY -> elements(rows.getArray(column));
      case OTHER -> {
        Object value = rows.getObject(column);
        yield value == null || value instanceof Number || value instanceof Boolean
            ? value
            : rows.getString(column);
      }
    };
  }

  private static @Nullable List<@Nullable Object> elements(@Nullable Array array)
      throws SQLException {
    if (array == null) {
      return null;
    }
    List<@Nullable Object> elements = new ArrayList<>();
    try (ResultSet rows = array.getResultSet()) {
      StoredType type = of(rows.getMetaData(), 2);
      while (rows.next()) {
        elements.add(type.read(rows, 2));
      }
    }
    return elements;
  }

  /** Whether the database can find the rows whose value, read as that kind, equals a key. */
  public boolean canMatch(TypeKind declared) {
    return switch (declared) {
      case DATETIME -> this == INSTANT || this == LOCAL_TIMESTAMP;
      case DATE -> this == DATE;
      case TIME -> this == TIME;
      case BYTEA -> this == BINARY;
      case ARRAY, STRUCT, ANY -> false;
      default -> this == TEXT || this == PADDED_TEXT || this == OTHER;
    };
  }

  /** Passes one part of a key, which is boxed as its declared kind. */
  public void bind(PreparedStatement statement, int parameter, Object value, ZoneId zone)
      throws SQLException {
    statement.setObject(parameter, toParameter(value, zone));
  }

  private Object toParameter(Object value, ZoneId zone) {
    return switch (this) {
      case TEXT, PADDED_TEXT ->
          value instanceof BigDecimal number ? number.toPlainString() : value.toString();
      case BINARY -> ((Bytes) value).toArray();
      case INSTANT -> Instant.ofEpochMilli((Long) value).atOffset(ZoneOffset.UTC);
      case LOCAL_TIMESTAMP -> LocalDateTime.ofInstant(Instant.ofEpochMilli((Long) value), zone);
      case DATE -> PlainValues.scalar(value, DataType.DATE);
      case TIME -> PlainValues.scalar(value, DataType.TIME);
      case ARRAY, OTHER -> value;
    };
  }
}
