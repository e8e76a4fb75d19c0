package io.sluice.connectors.client.jdbc;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.Objects;
import java.util.Set;

/** Tells the failures that may pass from those that need a person. */
public final class JdbcFailures {
  /** Connection, rollback, resources, locks, operator intervention and system error. */
  private static final Set<String> PASSING = Set.of("08", "40", "53", "55", "57", "58");

  /** A refused login, and no such database. */
  private static final Set<String> MISCONFIGURED = Set.of("28", "3D");

  private static final Set<String> ABOUT_A_ROW = Set.of("22", "23", "44", "54", "P0");

  /** As a standby says until it has taken over. */
  private static final String READ_ONLY = "25006";

  private JdbcFailures() {}

  public static boolean isAboutAValue(SQLException failure) {
    return stateClass(failure).equals("22");
  }

  /** Whether a table refuses the row itself: by a type, a constraint, a limit or a trigger. */
  public static boolean isAboutARow(SQLException failure) {
    return ABOUT_A_ROW.contains(stateClass(failure))
        || failure instanceof SQLIntegrityConstraintViolationException;
  }

  public static SluiceException ofConnecting(SQLException failure, Database database) {
    // The pool reports its own timeout, with the database's last refusal as the cause.
    String reason = database.describe(Objects.requireNonNullElse(failure.getCause(), failure));
    return MISCONFIGURED.contains(stateClass(failure))
        ? new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The database %s refused the connection; check URL, USERNAME and PASSWORD: %s"
                .formatted(database, reason))
        : new SluiceException(
            ErrorCode.SOURCE_UNAVAILABLE,
            "The database %s is unavailable: %s".formatted(database, reason));
  }

  public static SluiceException ofReading(
      SQLException failure, Database database, QualifiedName table) {
    return of(failure, database, table + " cannot be read from");
  }

  public static SluiceException ofWriting(
      SQLException failure, Database database, QualifiedName table) {
    return of(failure, database, table + " cannot be written in");
  }

  private static SluiceException of(SQLException failure, Database database, String what) {
    if (PASSING.contains(stateClass(failure))
        || READ_ONLY.equals(failure.getSQLState())
        || failure instanceof SQLTransientException
        || failure instanceof SQLRecoverableException
        || failure instanceof SQLNonTransientConnectionException) {
      return new SluiceException(
          ErrorCode.SOURCE_UNAVAILABLE,
          "The database %s is unavailable, or slower than QUERY_TIMEOUT: %s"
              .formatted(database, database.describe(failure)));
    }
    return new SluiceException(
        stateClass(failure).equals("42")
            ? ErrorCode.OBJECT_NOT_FOUND
            : ErrorCode.INVALID_DEFINITION,
        "The table %s %s; check DATASOURCE and the columns: %s"
            .formatted(what, database, database.describe(failure)));
  }

  private static String stateClass(SQLException failure) {
    String state = failure.getSQLState();
    return state == null || state.length() < 2 ? "" : state.substring(0, 2);
  }
}
