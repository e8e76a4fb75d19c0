package io.sluice.connectors.sink.jdbc;

import io.sluice.connectors.client.jdbc.QualifiedName;
import io.sluice.connectors.client.jdbc.TableLayout;
import io.sluice.connectors.spi.Change;
import io.sluice.core.convert.PlainValues;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Applies changes within a transaction, and checks that each key has a row of its own. */
final class TableEditor {
  /** Each batch has the whole timeout. */
  private static final int BATCH_ROWS = 500;

  private final Connection session;
  private final RowParameters parameters;
  private final TableLayout layout;
  private final List<Integer> keyColumns;
  private final Optional<String> upsert;
  private final int timeoutSeconds;
  private final StoredKeys keys;

  /** The upsert is the database's own, if the table has a unique index for it. */
  TableEditor(
      Connection session,
      RowParameters parameters,
      List<Integer> keyColumns,
      Optional<String> upsert,
      int timeoutSeconds) {
    this.session = session;
    this.parameters = parameters;
    this.layout = parameters.layout();
    this.keyColumns = keyColumns;
    this.upsert = upsert;
    this.timeoutSeconds = timeoutSeconds;
    this.keys = new StoredKeys(session, parameters, keyColumns, timeoutSeconds);
  }

  /**
   * With a key, there is at most one change for each value of it, and the removals come first.
   *
   * @return the rows whose keys the table does not hold as they are; if there are any, they may
   *     have changed the rows of others, and the transaction must be rolled back
   */
  List<Change> apply(List<Change> changes) throws SQLException {
    if (keyColumns.isEmpty()) {
      execute(layout.insert(), layout.all(), changes);
      return List.of();
    }
    List<Change> unheld = new ArrayList<>();
    for (List<Change> alike : groups(changes)) {
      if (alike.get(0).removal()) {
        delete(alike);
      } else {
        unheld.addAll(write(alike));
      }
    }
    return unheld;
  }

  /**
   * Whether no row could be appended, as this one's failure shows. A row with a key may still
   * update one that is there.
   */
  boolean lacksColumn(SQLException failure, Change row, QualifiedName table) throws SQLException {
    return keyColumns.isEmpty()
        && !layout.whole()
        && layout.all().stream().allMatch(column -> parameters.plain(row, column) != null)
        && parameters.dialect().wantsValue(failure, session, table, layout);
  }

  /** Each group is all removals or none, has NULL in the same columns, and fits one query. */
  private List<List<Change>> groups(List<Change> changes) {
    Map<List<Object>, List<Change>> alike = new LinkedHashMap<>();
    for (Change change : changes) {
      alike
          .computeIfAbsent(
              List.of(change.removal(), keys.withValue(change)), kind -> new ArrayList<>())
          .add(change);
    }
    int step = TableLayout.keysAtOnce(keyColumns.size());
    List<List<Change>> groups = new ArrayList<>();
    for (List<Change> rows : alike.values()) {
      for (int from = 0; from < rows.size(); from += step) {
        groups.add(rows.subList(from, Math.min(rows.size(), from + step)));
      }
    }
    return groups;
  }

  /** A key that was refused has no row, and must not take that of another with it. */
  private void delete(List<Change> rows) throws SQLException {
    Change any = rows.get(0);
    StoredKeys.Found found = keys.find(rows);
    if (found.othersFound() && keys.find(found.held()).othersFound()) {
      throw confused(rows);
    }
    execute(layout.delete() + keys.where(any, 1), keys.withValue(any), found.held());
  }

  private List<Change> write(List<Change> rows) throws SQLException {
    Change any = rows.get(0);
    List<Integer> given = keys.withValue(any);
    // A unique index takes any number of NULLs.
    Optional<String> own = given.size() == keyColumns.size() ? upsert : Optional.empty();
    List<Change> inserted = rows;
    // An upsert draws on the other columns' sequences and needs their defaults, even to update.
    if (own.isEmpty() || !layout.whole()) {
      StoredKeys.Found before = keys.find(rows);
      List<Integer> changed = layout.changed(keyColumns);
      execute(
          layout.update(changed) + keys.where(any, 1),
          Stream.concat(changed.stream(), given.stream()).toList(),
          before.held());
      inserted = before.missing();
    }
    execute(own.orElseGet(layout::insert), layout.all(), inserted);
    StoredKeys.Found after = keys.find(rows);
    if (after.missing().isEmpty()
        && (after.othersFound() || (own.isEmpty() && !keys.areDistinct(rows)))) {
      throw confused(rows);
    }
    return after.missing();
  }

  /** The message is reported only once the rows have been split down to one. */
  private SQLException confused(List<Change> rows) {
    return new SQLIntegrityConstraintViolationException(keyRefusal(rows.get(0)), "23000");
  }

  String keyRefusal(Change row) {
    StringJoiner key = new StringJoiner(", ");
    for (int column : keyColumns) {
      TableLayout.StoredColumn stored = layout.columns().get(column);
      Object plain = parameters.plain(row, column);
      key.add(
          "%s in %s (%s)"
              .formatted(
                  plain == null ? "NULL" : "'" + PlainValues.text(plain) + "'",
                  stored.name(),
                  stored.typeName()));
    }
    return "it cannot hold the key %s apart from others; choose a type and collation that keep it as it is, or round or fold it in the query"
        .formatted(key);
  }

  private void execute(String sql, List<Integer> columns, List<Change> rows) throws SQLException {
    for (int from = 0; from < rows.size(); from += BATCH_ROWS) {
      try (PreparedStatement statement = session.prepareStatement(sql)) {
        statement.setQueryTimeout(timeoutSeconds);
        for (Change row : rows.subList(from, Math.min(rows.size(), from + BATCH_ROWS))) {
          parameters.set(statement, 1, columns, row);
          statement.addBatch();
        }
        try {
          statement.executeBatch();
        } catch (SQLException e) {
          throw parameters.dialect().ofExecuting(e);
        }
      }
    }
  }
}
