package io.sluice.connectors.client.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** MariaDB and MySQL. Most of their errors have the state HY000, and differ by number. */
final class MariaDbDialect extends JdbcDialect {
  /** An INSERT leaves out a column that has no default. */
  private static final int NO_DEFAULT = 1364;

  private static final Set<Integer> VALUE_ERRORS =
      Set.of(
          1265, // outside an ENUM or a SET, or not wholly a number
          1267, 1270, 1271, 1300, 1366, 1977); // outside the column's character set

  private static final Set<Integer> ROW_ERRORS =
      Set.of(
          1118, // too large for a page
          NO_DEFAULT,
          1369, // outside a view
          1526, // in no partition
          1643,
          1644, // SIGNAL
          3819); // MySQL's CHECK

  private static final Set<Integer> PASSING_ERRORS =
      Set.of(
          3, 1021, 1026, 1030, 1114, 1180, // the disk is full or fails
          1037, 1038, 1041, 1135, 1206, 1637, // out of memory, threads or locks
          1040, 1129, 1203, 1226, // too many connections or statements
          1020, 1205, 1412, 1615, // another session changed or holds what is needed
          1290, 1836, // read-only, as a replica is until it has taken over
          1317, 1927, 1969, 3024); // killed, or out of time

  private static final Set<Integer> LOGIN_ERRORS = Set.of(1044, 1049, 1130);

  @Override
  Map<String, String> properties(Duration queryTimeout) {
    return Map.of(
        "connectTimeout", String.valueOf(Database.CONNECT_TIMEOUT.toMillis()),
        "tinyInt1isBit", "false",
        "yearIsDateType", "false",
        "allowLocalInfile", "false",
        // The driver passes each time through this zone, and would move one that the JVM's skips.
        "connectionTimeZone", "UTC",
        "forceConnectionTimeZoneToSession", "false");
  }

  @Override
  public Failure classify(SQLException failure) {
    int code = failure.getErrorCode();
    if (VALUE_ERRORS.contains(code)) {
      return Failure.VALUE;
    }
    if (ROW_ERRORS.contains(code)) {
      return Failure.ROW;
    }
    if (LOGIN_ERRORS.contains(code)) {
      return Failure.LOGIN;
    }
    return PASSING_ERRORS.contains(code) ? Failure.PASSING : super.classify(failure);
  }

  @Override
  public boolean wantsValue(
      SQLException failure, Connection session, QualifiedName table, TableLayout layout) {
    return failure.getErrorCode() == NO_DEFAULT;
  }

  // The driver calls every state that it does not know a transient failure of the connection.
  @Override
  Failure classifyByClass(SQLException failure) {
    return failure.getErrorCode() > 0 ? Failure.OTHER : super.classifyByClass(failure);
  }

  @Override
  StoredType typeOf(ResultSetMetaData columns, int column) throws SQLException {
    return "TIMESTAMP".equals(columns.getColumnTypeName(column))
        ? StoredType.INSTANT
        : super.typeOf(columns, column);
  }

  @Override
  public @Nullable Object read(StoredType type, ResultSet rows, int column) throws SQLException {
    try {
      return switch (type) {
        case INSTANT -> {
          LocalDateTime utc = rows.getObject(column, LocalDateTime.class);
          yield utc == null ? null : utc.toInstant(ZoneOffset.UTC);
        }
        // A TIME may be negative or over a day, which the driver would wrap.
        case TIME -> {
          String text = rows.getString(column);
          yield text == null ? null : LocalTime.parse(text);
        }
        default -> super.read(type, rows, column);
      };
    } catch (DateTimeException e) {
      // As text, '2024-00-00' or '30:00:00' costs only the events that meet it.
      return rows.getString(column);
    }
  }

  @Override
  public Object toParameter(Object value, StoredType type) throws SQLDataException {
    if (value instanceof Double number && !Double.isFinite(number)) {
      throw cannotHold(number);
    }
    return value instanceof OffsetDateTime time
        ? LocalDateTime.ofInstant(time.toInstant(), ZoneOffset.UTC)
        : value;
  }

  /**
   * A TIMESTAMP travels as a time in the session's zone, which may repeat an hour. Other tables
   * keep the server's zone, for the NOW() of their defaults and views.
   */
  @Override
  public void enter(Connection session, TableLayout layout) throws SQLException {
    if (hasInstants(layout)) {
      execute(session, "SET @sluice_zone = @@time_zone, time_zone = '+00:00'");
    }
  }

  @Override
  public void leave(Connection session, TableLayout layout) throws SQLException {
    if (hasInstants(layout)) {
      execute(session, "SET time_zone = @sluice_zone");
    }
  }

  private static boolean hasInstants(TableLayout layout) {
    return layout.columns().stream().anyMatch(column -> column.type() == StoredType.INSTANT);
  }

  @Override
  public String currentRead() {
    return " FOR UPDATE";
  }

  @Override
  public boolean hasTransactions(Connection session, QualifiedName table) throws SQLException {
    List<String> parts = table.stored(session.getMetaData());
    try (PreparedStatement statement =
        session.prepareStatement(
            "SELECT 1 FROM information_schema.tables JOIN information_schema.engines USING (engine)"
                + " WHERE table_schema = ? AND table_name = ? AND transactions = 'NO'")) {
      statement.setString(1, parts.size() > 1 ? parts.get(0) : session.getCatalog());
      statement.setString(2, parts.get(parts.size() - 1));
      try (ResultSet found = statement.executeQuery()) {
        return !found.next();
      }
    }
  }

  @Override
  public OptionalLong statementLimit(Connection session) throws SQLException {
    try (Statement statement = session.createStatement();
        ResultSet limit = statement.executeQuery("SELECT @@max_allowed_packet")) {
      return limit.next() ? OptionalLong.of(limit.getLong(1)) : OptionalLong.empty();
    }
  }

  /**
   * ON DUPLICATE KEY would update the row that any unique index finds, so there may be no other.
   */
  @Override
  public Optional<String> upsert(Connection session, TableLayout layout, List<Integer> keyColumns)
      throws SQLException {
    Map<String, Set<String>> indexes = new HashMap<>();
    try (Statement statement = session.createStatement();
        ResultSet parts =
            statement.executeQuery("SHOW INDEX FROM " + layout.table() + " WHERE Non_unique = 0")) {
      while (parts.next()) {
        indexes
            .computeIfAbsent(parts.getString("Key_name"), name -> new HashSet<>())
            .add(parts.getString("Column_name"));
      }
    }
    return Set.copyOf(indexes.values()).equals(Set.of(Set.copyOf(layout.names(keyColumns))))
        ? Optional.of(
            layout.insert()
                + " ON DUPLICATE KEY UPDATE "
                + layout.assignments(keyColumns, name -> "VALUES(" + name + ")"))
        : Optional.empty();
  }
}
