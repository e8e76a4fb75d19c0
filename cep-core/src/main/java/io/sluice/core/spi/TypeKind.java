package io.sluice.core.spi;

/** The kinds of value, each with the Java class that holds one wherever values are boxed. */
public enum TypeKind {
  /** A {@link Boolean}. */
  BOOLEAN,
  /** A {@link Long} that fits 8 bits. */
  TINYINT,
  /** A {@link Long} that fits 16 bits. */
  SMALLINT,
  /** A {@link Long} that fits 32 bits. */
  INTEGER,
  /** A {@link Long}. */
  BIGINT,
  /** A {@link Double}. */
  FLOAT,
  /** A {@link java.math.BigDecimal} with the type's scale. */
  DECIMAL,
  /** A {@link String}. */
  STRING,
  /** {@link Bytes}. */
  BYTEA,
  /** A {@link Long} of milliseconds since the epoch. */
  DATETIME,
  /** A {@link Long} of days since the epoch. */
  DATE,
  /** A {@link Long} of milliseconds since midnight. */
  TIME,
  /** A {@link java.util.List} of the elements, which may be null. */
  ARRAY,
  /** A {@link java.util.List} of the field values in declared order, which may be null. */
  STRUCT,
  /**
   * A field of a schemaless stream: a {@link Boolean}, {@link Long}, {@link Double} or {@link
   * String}, a {@link java.util.List} of such values, or a {@link java.util.Map} from names to
   * them.
   */
  ANY;

  /** Whether this is one of the four whole-number kinds. */
  public boolean isInteger() {
    return this == TINYINT || this == SMALLINT || this == INTEGER || this == BIGINT;
  }
}
