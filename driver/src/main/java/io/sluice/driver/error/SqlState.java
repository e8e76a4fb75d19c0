package io.sluice.driver.error;

import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLSyntaxErrorException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientException;
import org.jspecify.annotations.Nullable;

/** The failures that the driver itself finds. The engine's come with their own SQLState. */
public enum SqlState {
  WARNING("01000"),
  LISTENER_FAILED("01H01"),
  NO_RESULT("02000"),
  PARAMETER_MISSING("07001"),
  UNEXPECTED_RESULT("07003"),
  INVALID_INDEX("07009"),
  CANNOT_CONNECT("08001"),
  CONNECTION_CLOSED("08003"),
  CONNECTION_REJECTED("08004"),
  CONNECTION_LOST("08006"),
  OUTCOME_UNKNOWN("08007"),
  PROTOCOL_VIOLATION("08P01"),
  INVALID_VALUE("22000"),
  OUT_OF_RANGE("22003"),
  CANNOT_CONVERT("22018"),
  INVALID_ARGUMENT("22023"),
  INVALID_CURSOR_STATE("24000"),
  READ_ONLY("25006"),
  /** The transaction has been rolled back, and its client has yet to end it. */
  IN_FAILED_TRANSACTION("25P02"),
  LOGIN_REFUSED("28000"),
  NOT_COMMITTED("40000"),
  COLUMN_NOT_FOUND("42703"),
  TYPE_MISMATCH("42804"),
  LIMIT_EXCEEDED("54000"),
  RESULT_CHANGED("55000"),
  CANCELLED("57014"),
  OBJECT_CLOSED("HY010"),
  TIMEOUT("HYT00"),
  INTERNAL_ERROR("XX000");

  private static final String LOCK_TIMEOUT = "55P03";

  private static final String UNSUPPORTED = "HYC00";

  private final String code;

  SqlState(String code) {
    this.code = code;
  }

  public String code() {
    return code;
  }

  public SQLException exception(String message) {
    return exception(code, message, null);
  }

  public SQLException exception(String message, Throwable cause) {
    return exception(code, message, cause);
  }

  /** An exception of the subclass that JDBC gives to the SQLState's class. */
  public static SQLException exception(String code, String message, @Nullable Throwable cause) {
    if (code.equals(TIMEOUT.code)) {
      return new SQLTimeoutException(message, code, cause);
    }
    if (code.equals(LOCK_TIMEOUT)) {
      return new SQLTransientException(message, code, cause);
    }
    if (code.equals(UNSUPPORTED)) {
      return new SQLFeatureNotSupportedException(message, code, cause);
    }
    if (code.startsWith("08")) {
      return new SQLNonTransientConnectionException(message, code, cause);
    }
    if (code.startsWith("22")) {
      return new SQLDataException(message, code, cause);
    }
    if (code.startsWith("23")) {
      return new SQLIntegrityConstraintViolationException(message, code, cause);
    }
    if (code.startsWith("40")) {
      return new SQLTransactionRollbackException(message, code, cause);
    }
    if (code.startsWith("28")) {
      return new SQLInvalidAuthorizationSpecException(message, code, cause);
    }
    if (code.startsWith("42")) {
      return new SQLSyntaxErrorException(message, code, cause);
    }
    return new SQLException(message, code, cause);
  }

  /** Whether the client lost touch with the gateway, and so cannot know what a call did. */
  public static boolean isConnectionFailure(SQLException failure) {
    return String.valueOf(failure.getSQLState()).startsWith("08");
  }

  /** Whether the call that failed so may have taken effect all the same. */
  public static boolean leavesOutcomeOpen(SQLException failure) {
    String code = failure.getSQLState();
    return isConnectionFailure(failure) || CANCELLED.code.equals(code) || TIMEOUT.code.equals(code);
  }

  /** Has the SQLState HYC00, since connection pools discard a connection on 0A000. */
  public static SQLFeatureNotSupportedException unsupported(String feature) {
    return new SQLFeatureNotSupportedException(
        feature + " is not supported by Sluice", UNSUPPORTED);
  }
}
