package io.sluice.connectors.client.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** PostgreSQL. */
final class PostgresDialect extends JdbcDialect {
  /** ON CONFLICT takes no index that is partial or deferrable, and no table with rules. */
  private static final String HAS_ARBITER =
      """
      SELECT bool_and(i.indimmediate AND NOT c.relhasrules)
      FROM pg_index i JOIN pg_class c ON c.oid = i.indrelid
      WHERE c.oid = ?::regclass AND i.indisunique AND i.indisvalid
        AND i.indpred IS NULL AND i.indexprs IS NULL AND i.indnkeyatts = ?
        AND ?::text[] <@ ARRAY(
          SELECT attname::text FROM pg_attribute
          WHERE attrelid = c.oid AND attnum = ANY (i.indkey[0:i.indnkeyatts - 1]))
      """;

  @Override
  Map<String, String> properties(Duration queryTimeout) {
    return Map.of(
        // Lets a STRING stand for a uuid, an enum or JSON.
        "stringtype", "unspecified",
        "connectTimeout", String.valueOf(Database.CONNECT_TIMEOUT.toSeconds()),
        "socketTimeout", String.valueOf(queryTimeout.plus(Database.CONNECT_TIMEOUT).toSeconds()));
  }

  /** A parameter of the wrong type is a fault of the statement, but a wrong text is the row's. */
  @Override
  public Object ofAnyType(Object value, boolean numberColumn) {
    return value instanceof Boolean || (value instanceof Number && !numberColumn)
        ? value.toString()
        : value;
  }

  @Override
  public Optional<String> upsert(Connection session, TableLayout layout, List<Integer> keyColumns)
      throws SQLException {
    try (PreparedStatement statement = session.prepareStatement(HAS_ARBITER)) {
      statement.setString(1, layout.table());
      statement.setInt(2, keyColumns.size());
      statement.setArray(3, session.createArrayOf("text", layout.names(keyColumns).toArray()));
      try (ResultSet found = statement.executeQuery()) {
        return found.next() && found.getBoolean(1)
            ? Optional.of(layout.insertOnConflict(keyColumns))
            : Optional.empty();
      }
    }
  }
}
