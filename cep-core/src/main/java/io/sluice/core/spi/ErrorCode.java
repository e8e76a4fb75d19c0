package io.sluice.core.spi;

/** Every kind of failure, with the SQLState that a client sees for it. */
public enum ErrorCode {
  SYNTAX_ERROR("42601"),
  INVALID_QUERY("42000"),
  /** Not 0A000, on which connection pools discard the connection. */
  UNSUPPORTED_QUERY("42809"),
  INVALID_DEFINITION("42P17"),
  OBJECT_NOT_FOUND("42704"),
  OBJECT_EXISTS("42710"),
  OBJECT_IN_USE("2BP01"),

  NOT_PERMITTED("42501"),
  INVALID_PARAMETER("07001"),
  CARDINALITY_VIOLATION("21000"),
  INVALID_VALUE("22000"),
  NUMERIC_OVERFLOW("22003"),
  DIVISION_BY_ZERO("22012"),
  NULL_NOT_ALLOWED("23502"),
  DUPLICATE_KEY("23505"),
  /** Only the statement that waited fails, so this is not class 40. */
  LOCK_TIMEOUT("55P03"),

  /** Not class 08, which means the client's own connection to the gateway. */
  SOURCE_UNAVAILABLE("58030"),
  /** The data directory cannot be read or written. */
  STORAGE_FAILED("58031"),
  STREAM_DROPPED("55000"),
  /** The answer depends on events that a history has lost: "snapshot too old". */
  HISTORY_LOST("72000"),
  LIMIT_EXCEEDED("54000"),
  READER_TOO_SLOW("53000"),
  QUERY_CANCELLED("57014"),

  /** The connection, statement or result is gone from the gateway, or the gateway is stopping. */
  CONNECTION_LOST("08006"),
  PROTOCOL_VIOLATION("08P01"),
  INTERNAL_ERROR("XX000");

  private final String sqlState;

  ErrorCode(String sqlState) {
    this.sqlState = sqlState;
  }

  public String sqlState() {
    return sqlState;
  }
}
