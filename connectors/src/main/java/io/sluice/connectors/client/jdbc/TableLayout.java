package io.sluice.connectors.client.jdbc;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * An outside table's spelling and types of the declared columns, in their order.
 *
 * @param whole whether the table has no other columns
 */
public record TableLayout(String table, List<StoredColumn> columns, boolean whole) {
  /** Within what every common database takes in one statement. */
  private static final int MOST_PARAMETERS = 500;

  public record StoredColumn(
      String name, String quotedName, StoredType type, int sqlType, String typeName) {}

  public static TableLayout discover(
      Connection session, Database database, QualifiedName name, List<Field> declared)
      throws SQLException {
    JdbcDialect dialect = database.dialect();
    String table = name.toSql(session.getMetaData(), dialect);
    try (Statement statement = session.createStatement()) {
      statement.setQueryTimeout(database.timeoutSeconds());
      try (ResultSet none = statement.executeQuery("SELECT * FROM " + table + " WHERE 1 = 0")) {
        ResultSetMetaData stored = none.getMetaData();
        List<String> names = new ArrayList<>();
        for (int column = 1; column <= stored.getColumnCount(); column++) {
          names.add(stored.getColumnLabel(column));
        }
        List<StoredColumn> columns = new ArrayList<>();
        for (Field field : declared) {
          int index = indexOf(field.name(), names, name);
          columns.add(
              new StoredColumn(
                  names.get(index),
                  dialect.quote(names.get(index), session.getMetaData()),
                  dialect.typeOf(stored, index + 1),
                  stored.getColumnType(index + 1),
                  stored.getColumnTypeName(index + 1)));
        }
        return new TableLayout(table, columns, columns.size() == names.size());
      }
    }
  }

  private static int indexOf(String wanted, List<String> names, QualifiedName table) {
    if (names.contains(wanted)) {
      return names.indexOf(wanted);
    }
    List<String> alike = names.stream().filter(wanted::equalsIgnoreCase).toList();
    if (alike.size() != 1) {
      throw new SluiceException(
          ErrorCode.OBJECT_NOT_FOUND,
          "The database's table %s has no column %s; name it as one of %s"
              .formatted(table, wanted, String.join(", ", names)));
    }
    return names.indexOf(alike.get(0));
  }

  /** Whether a result of all these columns still has the types that were discovered. */
  public boolean describes(ResultSetMetaData result, JdbcDialect dialect) throws SQLException {
    for (int column = 0; column < columns.size(); column++) {
      if (dialect.typeOf(result, column + 1) != columns.get(column).type()) {
        return false;
      }
    }
    return true;
  }

  public List<Integer> all() {
    return IntStream.range(0, columns.size()).boxed().toList();
  }

  /** The columns that an update sets: all but the key, or the key if there are no others. */
  public List<Integer> changed(List<Integer> keyColumns) {
    List<Integer> others = all().stream().filter(column -> !keyColumns.contains(column)).toList();
    return others.isEmpty() ? keyColumns : others;
  }

  List<String> names(List<Integer> chosen) {
    return chosen.stream().map(column -> columns.get(column).name()).toList();
  }

  private String list(List<Integer> chosen, UnaryOperator<String> term) {
    return chosen.stream()
        .map(column -> term.apply(columns.get(column).quotedName()))
        .collect(Collectors.joining(", "));
  }

  /** Has a parameter for each column. */
  public String insert() {
    return "INSERT INTO %s (%s) VALUES (%s)"
        .formatted(table, list(all(), name -> name), list(all(), name -> "?"));
  }

  /** The upsert of PostgreSQL and SQLite. */
  String insertOnConflict(List<Integer> keyColumns) {
    return "%s ON CONFLICT (%s) DO %s"
        .formatted(
            insert(),
            list(keyColumns, name -> name),
            keyColumns.size() == columns.size()
                ? "NOTHING"
                : "UPDATE SET " + assignments(keyColumns, name -> "excluded." + name));
  }

  /** Sets each column but the key. A key alone is set to itself, and so keeps its spelling. */
  String assignments(List<Integer> keyColumns, UnaryOperator<String> value) {
    boolean onlyKey = keyColumns.size() == columns.size();
    return list(changed(keyColumns), name -> name + " = " + (onlyKey ? name : value.apply(name)));
  }

  /** Has a parameter for each of these columns, and wants a condition after it. */
  public String update(List<Integer> changed) {
    return "UPDATE " + table + " SET " + list(changed, name -> name + " = ?");
  }

  /** Wants a condition after it. */
  public String delete() {
    return "DELETE FROM " + table;
  }

  /** May have a condition after it. */
  public String select(List<Integer> chosen, boolean distinct) {
    return "SELECT %s%s FROM %s"
        .formatted(distinct ? "DISTINCT " : "", list(chosen, name -> name), table);
  }

  /**
   * The condition for so many keys.
   *
   * @param parameters how many each of the key's columns has for one key, of which it must equal
   *     one; with none it must be NULL
   */
  public String where(List<Integer> keyColumns, List<Integer> parameters, int keyCount) {
    if (keyColumns.isEmpty()) {
      return "";
    }
    if (keyColumns.size() == 1) {
      return " WHERE " + oneOf(keyColumns.get(0), parameters.get(0) * keyCount);
    }
    String oneKey =
        IntStream.range(0, keyColumns.size())
            .mapToObj(part -> oneOf(keyColumns.get(part), parameters.get(part)))
            .collect(Collectors.joining(" AND ", "(", ")"));
    return " WHERE " + String.join(" OR ", Collections.nCopies(keyCount, oneKey));
  }

  private String oneOf(int column, int parameters) {
    return columns.get(column).quotedName()
        + switch (parameters) {
          case 0 -> " IS NULL";
          case 1 -> " = ?";
          default -> " IN (?" + ", ?".repeat(parameters - 1) + ")";
        };
  }

  /** How many keys of so many parts one condition may have. */
  public static int keysAtOnce(int parts) {
    return Math.max(1, MOST_PARAMETERS / parts);
  }
}
