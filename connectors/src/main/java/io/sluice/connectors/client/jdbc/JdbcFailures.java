package io.sluice.connectors.client.jdbc;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.sql.SQLException;

/** Words a database's failure for the user, with a code that says whether to try again. */
final class JdbcFailures {
  private JdbcFailures() {}

  static SluiceException ofConnecting(SQLException failure, Database database) {
    // The pool reports its own timeout, with the database's last refusal as the cause.
    SQLException refusal = failure.getCause() instanceof SQLException cause ? cause : failure;
    String reason = database.describe(refusal);
    return database.dialect().classify(refusal) == JdbcDialect.Failure.LOGIN
        ? new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The database %s refused the connection; check URL, USERNAME and PASSWORD: %s"
                .formatted(database, reason))
        : new SluiceException(
            ErrorCode.SOURCE_UNAVAILABLE,
            "The database %s is unavailable: %s".formatted(database, reason));
  }

  /** The action is as in "machines cannot be read from". */
  static SluiceException of(SQLException failure, Database database, String action) {
    JdbcDialect.Failure kind = database.dialect().classify(failure);
    if (kind == JdbcDialect.Failure.PASSING) {
      return new SluiceException(
          ErrorCode.SOURCE_UNAVAILABLE,
          "The database %s is unavailable, or slower than QUERY_TIMEOUT: %s"
              .formatted(database, database.describe(failure)));
    }
    return new SluiceException(
        kind == JdbcDialect.Failure.MISSING_OBJECT
            ? ErrorCode.OBJECT_NOT_FOUND
            : ErrorCode.INVALID_DEFINITION,
        "The table %s %s; check DATASOURCE and the columns: %s"
            .formatted(action, database, database.describe(failure)));
  }
}
