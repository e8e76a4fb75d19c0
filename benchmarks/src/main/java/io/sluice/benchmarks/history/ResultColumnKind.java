package io.sluice.benchmarks.history;

import io.sluice.benchmarks.harness.Checksum;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;

/** How a column of a result is read, so that equal values of both engines have equal hashes. */
enum ResultColumnKind {
  /** A timestamp, or the epoch milliseconds of a schemaless field. */
  TIME,
  TEXT,
  WHOLE,
  /** A stored number, which must be equal in every bit. */
  REAL,
  /** An average, whose last bits depend on the order of adding. It counts to six places. */
  MEAN;

  /**
   * Averages of short decimals often lie on a half, so rounding there would tell equal ones apart.
   */
  private static final double ROUNDING_POINT = 1 / Math.PI;

  void read(ResultSet row, int column, Checksum checksum) throws SQLException {
    long hash =
        switch (this) {
          case TIME ->
              row.getObject(column) instanceof Timestamp time
                  ? time.getTime()
                  : row.getLong(column);
          case TEXT -> String.valueOf(row.getString(column)).hashCode();
          case WHOLE -> row.getLong(column);
          case REAL -> Double.doubleToLongBits(row.getDouble(column));
          case MEAN -> (long) Math.floor(row.getDouble(column) * 1e6 + ROUNDING_POINT);
        };
    checksum.add(row.wasNull() ? Long.MIN_VALUE : hash);
  }
}
