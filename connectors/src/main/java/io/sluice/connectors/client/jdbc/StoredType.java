package io.sluice.connectors.client.jdbc;

import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import java.math.BigDecimal;
import java.sql.Array;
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
  /** An integer of 64 bits. */
  LONG,
  /** A float of 32 bits, which holds 0.1 as another number than a FLOAT does. */
  SHORT_FLOAT,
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
      case Types.BIGINT -> LONG;
      case Types.REAL -> SHORT_FLOAT;
      default -> OTHER;
    };
  }

  @Nullable Object read(ResultSet rows, int column) throws SQLException {
    return switch (this) {
      case TEXT -> rows.getString(column);
      case PADDED_TEXT ->
          Optional.ofNullable(rows.getString(column)).map(StoredType::unpadded).orElse(null);
      case BINARY -> rows.getBytes(column);
      case INSTANT ->
          Optional.ofNullable(rows.getObject(column, OffsetDateTime.class))
              .map(OffsetDateTime::toInstant)
              .orElse(null);
      case LOCAL_TIMESTAMP -> rows.getObject(column, LocalDateTime.class);
      case DATE -> rows.getObject(column, LocalDate.class);
      case TIME -> rows.getObject(column, LocalTime.class);
      case ARRAY -> elements(rows.getArray(column));
      case SHORT_FLOAT -> {
        float value = rows.getFloat(column);
        // The number that was written, and that the database shows.
        yield rows.wasNull() ? null : Double.valueOf(Float.toString(value));
      }
      case LONG, OTHER -> {
        Object value = rows.getObject(column);
        yield value == null || value instanceof Number || value instanceof Boolean
            ? value
            : rows.getString(column);
      }
    };
  }

  private static String unpadded(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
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
  boolean canMatch(TypeKind declared) {
    return switch (declared) {
      case DATETIME -> this == INSTANT || this == LOCAL_TIMESTAMP;
      case DATE -> this == DATE;
      case TIME -> this == TIME;
      case BYTEA -> this == BINARY;
      case ARRAY, STRUCT, ANY -> false;
      default -> isText() || this == LONG || this == SHORT_FLOAT || this == OTHER;
    };
  }

  public boolean isText() {
    return this == TEXT || this == PADDED_TEXT;
  }

  /** The parameter for one part of a key, which is boxed as its declared kind. */
  Object ofKey(Object value, ZoneId zone) {
    return switch (this) {
      case TEXT, PADDED_TEXT ->
          value instanceof BigDecimal number ? number.toPlainString() : value.toString();
      case BINARY -> ((Bytes) value).toArray();
      case INSTANT -> Instant.ofEpochMilli((Long) value).atOffset(ZoneOffset.UTC);
      case LOCAL_TIMESTAMP -> LocalDateTime.ofInstant(Instant.ofEpochMilli((Long) value), zone);
      case DATE -> PlainValues.scalar(value, DataType.DATE);
      case TIME -> PlainValues.scalar(value, DataType.TIME);
      case ARRAY, LONG, SHORT_FLOAT, OTHER -> value;
    };
  }
}
