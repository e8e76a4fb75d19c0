package io.sluice.connectors.client.jdbc;

import io.sluice.connectors.spi.RowWriter;
import io.sluice.core.spi.TypeKind;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What standard JDBC does. A subclass has what one database and its driver do otherwise. */
public class JdbcDialect {
  /** What a failure means to a lookup or a sink. */
  public enum Failure {
    /** The database cannot take a value. */
    VALUE,
    /** A constraint, a limit or a trigger refuses a row. */
    ROW,
    /** Trying again may help. */
    PASSING,
    /** The login is refused, or the URL names no database. */
    LOGIN,
    MISSING_OBJECT,
    OTHER
  }

  /** As a standby says until it has taken over, and a session that was idle for too long. */
  private static final Set<String> PASSING_STATES = Set.of("25006", "25P03");

  JdbcDialect() {}

  static JdbcDialect of(String url) {
    String lower = url.toLowerCase(Locale.ROOT);
    if (lower.startsWith("jdbc:postgresql:")) {
      return new PostgresDialect();
    }
    if (lower.startsWith("jdbc:mariadb:") || lower.startsWith("jdbc:mysql:")) {
      return new MariaDbDialect();
    }
    return lower.contains(":sqlite:") ? new SqliteDialect() : new JdbcDialect();
  }

  /** Settings of the driver, which a parameter of the URL may override. */
  Map<String, String> properties(Duration queryTimeout) {
    return Map.of();
  }

  /** Why a session that has just been opened must not be used. */
  Optional<String> objection(Connection session) throws SQLException {
    return Optional.empty();
  }

  public Failure classify(SQLException failure) {
    String state = Objects.requireNonNullElse(failure.getSQLState(), "");
    return switch (state.length() < 2 ? "" : state.substring(0, 2)) {
      case "22" -> Failure.VALUE;
      // Cardinality, constraint, a view's check, a trigger's signal, limit, and PL/pgSQL's RAISE.
      case "21", "23", "44", "45", "54", "P0" -> Failure.ROW;
      // Connection, rollback, resources, locks, operator intervention and system error.
      case "08", "40", "53", "55", "57", "58" -> Failure.PASSING;
      case "28", "3D" -> Failure.LOGIN;
      case "42" -> Failure.MISSING_OBJECT;
      default -> PASSING_STATES.contains(state) ? Failure.PASSING : classifyByClass(failure);
    };
  }

  Failure classifyByClass(SQLException failure) {
    if (failure instanceof SQLIntegrityConstraintViolationException) {
      return Failure.ROW;
    }
    return failure instanceof SQLTransientException
            || failure instanceof SQLRecoverableException
            || failure instanceof SQLNonTransientConnectionException
        ? Failure.PASSING
        : Failure.OTHER;
  }

  /** Whether an INSERT has failed as a column that needs a value got none, or NULL. */
  public boolean wantsValue(
      SQLException failure, Connection session, QualifiedName table, TableLayout layout)
      throws SQLException {
    return "23502".equals(failure.getSQLState());
  }

  /** The failure of a statement that was prepared, and then failed to write its rows. */
  public SQLException ofExecuting(SQLException failure) {
    // A batch's own message quotes the whole statement, and its class tells nothing.
    if (failure instanceof BatchUpdateException) {
      return failure.getCause() instanceof SQLException cause
          ? cause
          : Objects.requireNonNullElse(failure.getNextException(), failure);
    }
    return failure;
  }

  String quote(String identifier, DatabaseMetaData database) throws SQLException {
    String mark = database.getIdentifierQuoteString();
    return quote(identifier, mark.isBlank() ? "\"" : mark);
  }

  static String quote(String identifier, String mark) {
    return mark + identifier.replace(mark, mark + mark) + mark;
  }

  StoredType typeOf(ResultSetMetaData columns, int column) throws SQLException {
    return StoredType.of(columns, column);
  }

  /** The value, of a class that {@link RowWriter} lists. */
  public @Nullable Object read(StoredType type, ResultSet rows, int column) throws SQLException {
    return type.read(rows, column);
  }

  /**
   * The form in which the driver takes a value.
   *
   * @throws SQLDataException if the database has no such value
   */
  public Object toParameter(Object value, StoredType type) throws SQLDataException {
    return value;
  }

  /** A schemaless value, in a form that costs only its row if the column is of another type. */
  public Object ofAnyType(Object value, boolean numberColumn) {
    return value;
  }

  static SQLDataException cannotHold(Object value) {
    return new SQLDataException("The database has no value " + value, "22003");
  }

  /** Whether a column of this type can be the key of a lookup, when it is declared as that kind. */
  public boolean canMatch(StoredType type, TypeKind declared) {
    return type.canMatch(declared);
  }

  /** Whether the database's {@code =} finds every row whose value Sluice reads as the key. */
  public boolean canSearch(StoredType type, TypeKind declared) {
    return type != StoredType.SHORT_FLOAT;
  }

  /** The ways in which a column may hold one part of a lookup's key: as many for every value. */
  public List<Object> spellings(StoredType type, Object value, ZoneId zone)
      throws SQLDataException {
    return List.of(toParameter(type.ofKey(value, zone), type));
  }

  /** Sets a session up to read or write these columns. */
  public void enter(Connection session, TableLayout layout) throws SQLException {}

  /** Undoes {@link #enter}, before the session goes back to its pool. */
  public void leave(Connection session, TableLayout layout) throws SQLException {}

  /** Begins a transaction that will read, and then write. */
  public void beginWriting(Connection session) throws SQLException {}

  public void rollback(Connection session) throws SQLException {
    session.rollback();
  }

  /** Ends a query that must see the rows as an UPDATE would. */
  public String currentRead() {
    return "";
  }

  /** Whether a rollback undoes what was written to the table. */
  public boolean hasTransactions(Connection session, QualifiedName table) throws SQLException {
    return true;
  }

  /** The most bytes of a statement, if the database drops a session that sends more. */
  public OptionalLong statementLimit(Connection session) throws SQLException {
    return OptionalLong.empty();
  }

  /**
   * The database's own statement that inserts a row or updates the one with its key. It has a
   * parameter for each column, and needs a unique index on just the key.
   */
  public Optional<String> upsert(Connection session, TableLayout layout, List<Integer> keyColumns)
      throws SQLException {
    return Optional.empty();
  }

  static void execute(Connection session, String sql) throws SQLException {
    try (Statement statement = session.createStatement()) {
      statement.execute(sql);
    }
  }
}
