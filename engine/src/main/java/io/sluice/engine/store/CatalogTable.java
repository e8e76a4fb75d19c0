package io.sluice.engine.store;

import static java.util.Objects.requireNonNull;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The stored catalog: each object as the SQL that creates it. */
public final class CatalogTable {
  static final List<String> SCHEMA =
      List.of(
          """
          CREATE TABLE catalog (
            id INTEGER PRIMARY KEY AUTOINCREMENT, sql TEXT NOT NULL, inputs BLOB NOT NULL,
            paused INTEGER NOT NULL)\
          """);

  /**
   * One object.
   *
   * @param inputs for a view or a standing query, the columns that its inputs had when it was made
   */
  public record Row(long id, String sql, Map<String, List<String>> inputs, boolean paused) {}

  private final Store store;

  public CatalogTable(Store store) {
    this.store = store;
  }

  public List<Row> load() {
    return store.read(
        sql ->
            sql.rows(
                "SELECT id, sql, inputs, paused FROM catalog ORDER BY id",
                row ->
                    new Row(
                        row.getLong(1),
                        row.getString(2),
                        inputs(row.getBytes(3)),
                        row.getBoolean(4))));
  }

  /** The highest id that was ever stored, so that none is used twice. */
  public long lastId() {
    return store.read(
        sql -> sql.number("SELECT max(seq) FROM sqlite_sequence WHERE name = 'catalog'"));
  }

  public void change(Collection<Long> removed, Collection<Row> written) {
    store.write(
        sql -> {
          int rows = 0;
          for (long id : removed) {
            rows += sql.update("DELETE FROM catalog WHERE id = ?", id);
            sql.update("DELETE FROM checkpoint WHERE owner = ?", id);
          }
          for (Row row : written) {
            StateWriter inputs = new StateWriter();
            inputs.writeValue(row.inputs);
            rows +=
                sql.update(
                    "INSERT OR REPLACE INTO catalog VALUES (?, ?, ?, ?)",
                    row.id,
                    row.sql,
                    inputs.toBytes(),
                    row.paused);
          }
          return rows;
        });
  }

  private static Map<String, List<String>> inputs(byte[] encoded) {
    Map<String, List<String>> inputs = new LinkedHashMap<>();
    ((Map<?, ?>) requireNonNull(new StateReader(encoded).readValue()))
        .forEach(
            (name, columns) ->
                inputs.put(
                    (String) name, ((List<?>) columns).stream().map(String.class::cast).toList()));
    return inputs;
  }
}
