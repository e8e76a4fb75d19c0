package io.sluice.connectors.client.jdbc;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** An outside table's spelling and types of the declared columns, in their order. */
public record TableLayout(String table, List<StoredColumn> columns) {
  public record StoredColumn(String quotedName, StoredType type, int sqlType, String typeName) {}

  public static TableLayout discover(
      Connection session, QualifiedName name, List<Field> declared, int timeoutSeconds)
      throws SQLException {
    String table = name.toSql(session.getMetaData());
    try (PreparedStatement statement =
        session.prepareStatement("SELECT * FROM " + table + " WHERE 1 = 0")) {
      statement.setQueryTimeout(timeoutSeconds);
      try (ResultSet none = statement.executeQuery()) {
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
                  QualifiedName.quote(names.get(index), session.getMetaData()),
                  StoredType.of(stored, index + 1),
                  stored.getColumnType(index + 1),
                  stored.getColumnTypeName(index + 1)));
        }
        return new TableLayout(table, columns);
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

  /** Has a parameter for each column. */
  public String insert() {
    return columns.stream()
        .map(StoredColumn::quotedName)
        .collect(
            Collectors.joining(
                ", ",
                "INSERT INTO " + table + " (",
                ") VALUES (?" + ", ?".repeat(columns.size() - 1) + ")"));
  }

  /** Has a parameter for each of these columns, and wants a condition after it. */
  public String update(List<Integer> changed) {
    return changed.stream()
        .map(column -> columns.get(column).quotedName() + " = ?")
        .collect(Collectors.joining(", ", "UPDATE " + table + " SET ", ""));
  }

  /** Wants a condition after it. */
  public String delete() {
    return "DELETE FROM " + table;
  }

  /** The condition for one key, with a parameter for each of its columns that has a value. */
  public String where(List<Integer> keyColumns, List<Integer> withValue) {
    return keyColumns.stream()
        .map(key -> columns.get(key).quotedName() + (withValue.contains(key) ? " = ?" : " IS NULL"))
        .collect(Collectors.joining(" AND ", " WHERE ", ""));
  }

  /** The query for so many keys, with a parameter for each part of each. */
  public String select(List<Integer> keyColumns, int keyCount) {
    String all =
        columns.stream()
            .map(StoredColumn::quotedName)
            .collect(Collectors.joining(", ", "SELECT ", " FROM " + table));
    List<String> names =
        keyColumns.stream().map(column -> columns.get(column).quotedName()).toList();
    if (names.isEmpty()) {
      return all;
    }
    if (names.size() == 1) {
      return all + " WHERE " + names.get(0) + " IN (?" + ", ?".repeat(keyCount - 1) + ")";
    }
    String oneKey = "(" + String.join(" = ? AND ", names) + " = ?)";
    return all + " WHERE " + String.join(" OR ", Collections.nCopies(keyCount, oneKey));
  }
}
