package io.sluice.driver.frame;

import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Date;
import java.sql.Struct;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;

/**
 * The kinds of value. Their order is their number on the wire. Inside the driver a BOOLEAN is boxed
 * as a Boolean; whole numbers, DATETIME (epoch milliseconds), DATE (epoch days) and TIME
 * (milliseconds of the day) as a Long; BYTEA as a byte[]; ARRAY and STRUCT as a List; and ANY as a
 * Boolean, Long, Double or String.
 */
public enum ValueKind {
  BOOLEAN(Types.BOOLEAN, Boolean.class, 1),
  TINYINT(Types.TINYINT, Integer.class, 3),
  SMALLINT(Types.SMALLINT, Integer.class, 5),
  INTEGER(Types.INTEGER, Integer.class, 10),
  BIGINT(Types.BIGINT, Long.class, 19),
  FLOAT(Types.DOUBLE, Double.class, 15),
  DECIMAL(Types.DECIMAL, BigDecimal.class, 0),
  STRING(Types.VARCHAR, String.class, Integer.MAX_VALUE),
  BYTEA(Types.VARBINARY, byte[].class, Integer.MAX_VALUE),
  DATETIME(Types.TIMESTAMP, Timestamp.class, 23),
  DATE(Types.DATE, Date.class, 10),
  TIME(Types.TIME, Time.class, 12),
  ARRAY(Types.ARRAY, Array.class, 0),
  STRUCT(Types.STRUCT, Struct.class, 0),
  ANY(Types.JAVA_OBJECT, Object.class, 0);

  private final int jdbcType;
  private final Class<?> jdbcClass;
  private final int precision;

  ValueKind(int jdbcType, Class<?> jdbcClass, int precision) {
    this.jdbcType = jdbcType;
    this.jdbcClass = jdbcClass;
    this.precision = precision;
  }

  /** The constant of {@link Types}. */
  public int jdbcType() {
    return jdbcType;
  }

  /** The class of what {@code getObject} gives. */
  public Class<?> jdbcClass() {
    return jdbcClass;
  }

  int precision() {
    return precision;
  }

  public boolean isInteger() {
    return this == BIGINT || this == INTEGER || this == SMALLINT || this == TINYINT;
  }

  public boolean isNumber() {
    return isInteger() || this == FLOAT || this == DECIMAL;
  }

  public boolean isNested() {
    return this == ARRAY || this == STRUCT;
  }

  /** Whether a vector holds it in {@link ColumnVector#longs}; a BOOLEAN as 0 or 1. */
  public boolean isStoredAsLong() {
    return isInteger() || this == DATETIME || this == BOOLEAN || this == DATE || this == TIME;
  }
}
