package io.sluice.storage.sqlite;

import io.sluice.storage.KeyedRows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Keyed rows as a table of the database, whose columns an operator's tools can read. */
record SqliteRows(DataDirectory directory, String table, List<String> columns)
    implements KeyedRows {
  SqliteRows {
    directory.write(
        sql ->
            sql.update(
                "CREATE TABLE IF NOT EXISTS %s (id INTEGER PRIMARY KEY AUTOINCREMENT, %s)"
                    .formatted(table, String.join(", ", columns))));
  }

  @Override
  public NavigableMap<Long, List<Object>> all() {
    NavigableMap<Long, List<Object>> rows = new TreeMap<>();
    directory
        .read(
            sql ->
                sql.rows(
                    "SELECT id, %s FROM %s".formatted(String.join(", ", columns), table),
                    row -> Map.entry(row.getLong(1), values(row))))
        .forEach(row -> rows.put(row.getKey(), row.getValue()));
    return rows;
  }

  @Override
  public long lastKey() {
    return directory.read(
        sql -> sql.number("SELECT max(seq) FROM sqlite_sequence WHERE name = ?", table));
  }

  @Override
  public void change(Collection<Long> removed, Map<Long, List<Object>> written) {
    String insert =
        "INSERT OR REPLACE INTO %s (id, %s) VALUES (?%s)"
            .formatted(table, String.join(", ", columns), ", ?".repeat(columns.size()));
    directory.write(
        sql -> {
          for (long key : removed) {
            sql.update("DELETE FROM " + table + " WHERE id = ?", key);
          }
          for (Map.Entry<Long, List<Object>> row : written.entrySet()) {
            sql.update(
                insert, Stream.concat(Stream.of(row.getKey()), row.getValue().stream()).toArray());
          }
          return written.size();
        });
  }

  private List<Object> values(ResultSet row) throws SQLException {
    List<Object> values = new ArrayList<>();
    for (String column : columns) {
      Object value = row.getObject(column);
      values.add(value instanceof Integer small ? Long.valueOf(small) : value);
    }
    return values;
  }
}
