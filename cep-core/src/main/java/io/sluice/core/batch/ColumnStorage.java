package io.sluice.core.batch;

import io.sluice.core.spi.DataType;

/** The three kinds of array that hold a column's values. */
public enum ColumnStorage {
  /** Whole numbers, points in time, and booleans as 0 and 1. */
  LONG,
  DOUBLE,
  OBJECT;

  public static ColumnStorage of(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DATETIME, DATE, TIME -> LONG;
      case FLOAT -> DOUBLE;
      case DECIMAL, STRING, BYTEA, ARRAY, STRUCT, ANY -> OBJECT;
    };
  }
}
