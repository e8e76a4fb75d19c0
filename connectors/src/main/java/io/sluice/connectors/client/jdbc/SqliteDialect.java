package io.sluice.connectors.client.jdbc;

import io.sluice.connectors.secret.PrivateFiles;
import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.TypeKind;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** SQLite. Its errors have a number and no state, and any column can hold any type. */
final class SqliteDialect extends JdbcDialect {
  private static final int GENERIC_ERROR = 1;

  /** SQLITE_OPEN_READWRITE without SQLITE_OPEN_CREATE, so that a wrong path leaves no file. */
  private static final String OPEN_EXISTING = "2";

  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  @Override
  Map<String, String> properties(Duration queryTimeout) {
    return Map.of(
        "busy_timeout", String.valueOf(queryTimeout.toMillis()), "open_mode", OPEN_EXISTING);
  }

  /** SQLite itself tells a gateway's database, under any name and any spelling of the URL. */
  @Override
  Optional<String> objection(Connection session) throws SQLException {
    try (Statement statement = session.createStatement();
        ResultSet id = statement.executeQuery("PRAGMA application_id")) {
      return id.next() && id.getInt(1) == PrivateFiles.APPLICATION_ID
          ? Optional.of(PrivateFiles.IN_DATA_DIRECTORY)
          : Optional.empty();
    }
  }

  @Override
  public Failure classify(SQLException failure) {
    return switch (failure.getErrorCode()) {
      case GENERIC_ERROR -> Failure.MISSING_OBJECT;
      // BUSY, LOCKED, NOMEM, READONLY, INTERRUPT, IOERR, FULL, CANTOPEN, PROTOCOL, SCHEMA
      case 5, 6, 7, 8, 9, 10, 13, 14, 15, 17 -> Failure.PASSING;
      // TOOBIG, MISMATCH
      case 18, 20 -> Failure.VALUE;
      // CONSTRAINT, which a trigger's RAISE is too
      case 19 -> Failure.ROW;
      // NOTADB
      case 26 -> Failure.LOGIN;
      default -> super.classify(failure);
    };
  }

  /** Its number is that of any constraint. No trigger can fill a column, so the table tells. */
  @Override
  public boolean wantsValue(
      SQLException failure, Connection session, QualifiedName table, TableLayout layout)
      throws SQLException {
    List<String> parts = table.stored(session.getMetaData());
    List<String> given = layout.names(layout.all());
    try (PreparedStatement statement =
        session.prepareStatement(
            "SELECT name FROM pragma_table_info(?) WHERE \"notnull\" AND dflt_value IS NULL"
                + " AND NOT (pk > 0 AND upper(type) = 'INTEGER')")) {
      statement.setString(1, parts.get(parts.size() - 1));
      try (ResultSet required = statement.executeQuery()) {
        while (required.next()) {
          if (!given.contains(required.getString(1))) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** Past preparing, the generic error is a function's, as of json() in a CHECK. */
  @Override
  public SQLException ofExecuting(SQLException failure) {
    return failure.getErrorCode() == GENERIC_ERROR
        ? new SQLDataException(failure.getMessage(), "22000")
        : failure;
  }

  // SQLite reads a name in double quotes as a text, once the column is gone.
  @Override
  String quote(String identifier, DatabaseMetaData database) {
    return quote(identifier, "`");
  }

  // The driver's type depends on the value in the current row.
  @Override
  StoredType typeOf(ResultSetMetaData columns, int column) throws SQLException {
    String name = columns.getColumnTypeName(column).strip();
    if (name.contains("INT")) {
      return StoredType.LONG;
    }
    if (name.contains("CHAR") || name.contains("CLOB") || name.contains("TEXT")) {
      return StoredType.TEXT;
    }
    if (name.startsWith("DATETIME") || name.startsWith("TIMESTAMP")) {
      return StoredType.LOCAL_TIMESTAMP;
    }
    return name.equals("DATE") ? StoredType.DATE : StoredType.OTHER;
  }

  @Override
  public @Nullable Object read(StoredType type, ResultSet rows, int column) throws SQLException {
    return rows.getObject(column);
  }

  /** Times are spelled as SQLite's own functions do, so that they compare with those. */
  @Override
  public Object toParameter(Object value, StoredType type) throws SQLDataException {
    if (value instanceof Double number && number.isNaN()) {
      throw cannotHold(number);
    }
    if (value instanceof LocalDateTime time) {
      if (type == StoredType.DATE && time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
        return time.toLocalDate().toString();
      }
      int afterSeconds = "HH:mm:ss".length();
      return SECONDS.format(time)
          + (time.get(ChronoField.NANO_OF_SECOND) == 0
              ? ""
              : time.toLocalTime().toString().substring(afterSeconds));
    }
    return value instanceof Temporal ? PlainValues.text(value) : value;
  }

  @Override
  public boolean canMatch(StoredType type, TypeKind declared) {
    return declared != TypeKind.ARRAY && declared != TypeKind.STRUCT && declared != TypeKind.ANY;
  }

  /** A time or a truth value is stored in whatever spelling its writer chose. */
  @Override
  public boolean canSearch(StoredType type, TypeKind declared) {
    return switch (declared) {
      case DATETIME, DATE, TIME, BOOLEAN -> false;
      default -> true;
    };
  }

  /** In a column with no declared type, 42 and '42' are unequal. */
  @Override
  public List<Object> spellings(StoredType type, Object value, ZoneId zone) {
    if (value instanceof Bytes bytes) {
      return List.of(bytes.toArray());
    }
    String text = PlainValues.text(value);
    try {
      BigDecimal number = new BigDecimal(text);
      try {
        return List.of(text, number.longValueExact());
      } catch (ArithmeticException notWhole) {
        return List.of(text, number.doubleValue());
      }
    } catch (NumberFormatException notANumber) {
      return List.of(text, value);
    }
  }

  /** A transaction that has read does not wait for the lock to write, but fails at once. */
  @Override
  public void beginWriting(Connection session) throws SQLException {
    execute(session, "COMMIT");
    execute(session, "BEGIN IMMEDIATE");
    // Reads the schema as it is now, or a table that went meanwhile would seem the row's fault.
    execute(session, "SELECT 1 FROM sqlite_master LIMIT 1");
  }

  /** RAISE(ROLLBACK) has ended the transaction, and the driver's rollback needs one. */
  @Override
  public void rollback(Connection session) throws SQLException {
    execute(session, "SAVEPOINT undone");
    session.rollback();
  }

  /** SQLite prepares the statement only if the table has the index. */
  @Override
  public Optional<String> upsert(Connection session, TableLayout layout, List<Integer> keyColumns)
      throws SQLException {
    String sql = layout.insertOnConflict(keyColumns);
    session.prepareStatement(sql).close();
    return Optional.of(sql);
  }
}
