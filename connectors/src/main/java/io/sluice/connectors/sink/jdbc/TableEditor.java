package io.sluice.connectors.sink.jdbc;

import io.sluice.connectors.client.jdbc.TableLayout;
import io.sluice.connectors.spi.Change;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Applies changes within a transaction. An upsert is an UPDATE, and then an INSERT of what that did
 * not find: unlike each database's own statement it needs no unique index, and finds a NULL key.
 */
record TableEditor(
    Connection session, RowParameters parameters, List<Integer> keyColumns, int timeoutSeconds) {
  /** Each batch has the whole timeout. */
  private static final int BATCH_ROWS = 500;

  /** With a key, there is at most one change for each value of it. */
  void apply(List<Change> changes) throws SQLException {
    TableLayout layout = parameters.layout();
    List<Integer> all = IntStream.range(0, layout.columns().size()).boxed().toList();
    if (keyColumns.isEmpty()) {
      execute(layout.insert(), all, changes);
      return;
    }
    for (Map.Entry<List<Integer>, List<Change>> group : byNulls(changes, true).entrySet()) {
      execute(
          layout.delete() + layout.where(keyColumns, group.getKey()),
          group.getKey(),
          group.getValue());
    }
    List<Integer> others = all.stream().filter(column -> !keyColumns.contains(column)).toList();
    List<Integer> changed = others.isEmpty() ? keyColumns : others;
    for (Map.Entry<List<Integer>, List<Change>> group : byNulls(changes, false).entrySet()) {
      List<Change> missing =
          update(
              layout.update(changed) + layout.where(keyColumns, group.getKey()),
              Stream.concat(changed.stream(), group.getKey().stream()).toList(),
              group.getValue());
      execute(layout.insert(), all, missing);
    }
  }

  /** The removals or the other changes, by which of their key columns have a value. */
  private Map<List<Integer>, List<Change>> byNulls(List<Change> changes, boolean removals) {
    return changes.stream()
        .filter(change -> change.removal() == removals)
        .collect(
            Collectors.groupingBy(
                change ->
                    keyColumns.stream().filter(key -> change.values().get(key) != null).toList(),
                LinkedHashMap::new,
                Collectors.toList()));
  }

  /** Returns the rows that the table does not have. */
  private List<Change> update(String sql, List<Integer> columns, List<Change> rows)
      throws SQLException {
    int[] counts = execute(sql, columns, rows);
    List<Change> missing = new ArrayList<>();
    for (int row = 0; row < counts.length; row++) {
      if (counts[row] == Statement.SUCCESS_NO_INFO) {
        try (PreparedStatement alone = prepare(sql)) {
          parameters.set(alone, columns, rows.get(row));
          counts[row] = alone.executeUpdate();
        }
      }
      if (counts[row] == 0) {
        missing.add(rows.get(row));
      }
    }
    return missing;
  }

  private int[] execute(String sql, List<Integer> columns, List<Change> rows) throws SQLException {
    int[] counts = new int[rows.size()];
    for (int from = 0; from < rows.size(); from += BATCH_ROWS) {
      try (PreparedStatement statement = prepare(sql)) {
        for (Change row : rows.subList(from, Math.min(rows.size(), from + BATCH_ROWS))) {
          parameters.set(statement, columns, row);
          statement.addBatch();
        }
        int[] batch = statement.executeBatch();
        System.arraycopy(batch, 0, counts, from, batch.length);
      } catch (BatchUpdateException e) {
        // The batch's own message quotes the whole statement, and its class tells nothing.
        throw Objects.requireNonNullElse(e.getNextException(), e);
      }
    }
    return counts;
  }

  private PreparedStatement prepare(String sql) throws SQLException {
    PreparedStatement statement = session.prepareStatement(sql);
    statement.setQueryTimeout(timeoutSeconds);
    return statement;
  }
}
