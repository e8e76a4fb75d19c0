package io.sluice.connectors.sink.jdbc;

import io.sluice.connectors.client.jdbc.JdbcDialect;
import io.sluice.connectors.client.jdbc.Pools;
import io.sluice.connectors.client.jdbc.QualifiedName;
import io.sluice.connectors.client.jdbc.TableLayout;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

/**
 * Commits one list of changes. A part with a row that the table refuses is split until it is found.
 */
final class TableWrite {
  private final Pools.Pool pool;
  private final JdbcDialect dialect;
  private final QualifiedName name;
  private final SinkRows rows;
  private final ZoneId zone;
  private final List<Change> changes;

  /** What is not yet committed or refused, in order. */
  private final Deque<List<Change>> parts = new ArrayDeque<>();

  private final List<String> refusals = new ArrayList<>();

  /** Once the caller has stopped waiting, a commit could overwrite what it wrote later. */
  private volatile boolean abandoned;

  TableWrite(
      Pools.Pool pool, QualifiedName name, SinkRows rows, ZoneId zone, List<Change> changes) {
    this.pool = pool;
    this.dialect = pool.database().dialect();
    this.name = name;
    this.rows = rows;
    this.zone = zone;
    this.changes = List.copyOf(changes);
    // A row that leaves may make room in a unique index for one that comes.
    parts.add(changes.stream().sorted(Comparator.comparing(change -> !change.removal())).toList());
  }

  /** Returns a reason for each row that was refused. */
  List<String> run() throws InterruptedException {
    pool.run(name + " cannot be written in", (session, firstTry) -> write(session));
    return refusals;
  }

  boolean isOf(List<Change> given) {
    return changes.equals(given);
  }

  void abandon() {
    abandoned = true;
  }

  // The table is looked at for each write, as its types and indexes may have been altered.
  private void write(Connection session) throws SQLException {
    TableLayout layout = TableLayout.discover(session, pool.database(), name, rows.columns());
    RowParameters parameters = new RowParameters(dialect, layout, rows.columns(), zone);
    TableEditor editor =
        new TableEditor(
            session,
            parameters,
            rows.keyColumns(),
            upsert(session, layout),
            pool.database().timeoutSeconds());
    OptionalLong limit = dialect.statementLimit(session);
    replaceParts(part -> List.of(writable(part, parameters, editor, limit)));
    if (!dialect.hasTransactions(session, name)) {
      if (!rows.keyColumns().isEmpty()) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The table %s has no transactions, which a sink with KEY needs; give it ENGINE=InnoDB"
                .formatted(name));
      }
      replaceParts(part -> part.stream().map(List::of).toList());
    }
    dialect.enter(session, layout);
    while (!parts.isEmpty()) {
      List<List<Change>> rest = commit(session, editor, parts.getFirst(), true);
      parts.removeFirst();
      for (int i = rest.size() - 1; i >= 0; i--) {
        parts.addFirst(rest.get(i));
      }
    }
    dialect.leave(session, layout);
  }

  private void replaceParts(Function<List<Change>, List<List<Change>>> replacement) {
    // If this throws, the next try still has every part.
    List<List<Change>> next = parts.stream().map(replacement).flatMap(List::stream).toList();
    parts.clear();
    parts.addAll(next);
  }

  private Optional<String> upsert(Connection session, TableLayout layout) throws SQLException {
    try {
      return rows.keyColumns().isEmpty()
          ? Optional.empty()
          : dialect.upsert(session, layout, rows.keyColumns());
    } catch (SQLException e) {
      if (dialect.classify(e) == JdbcDialect.Failure.PASSING) {
        throw e;
      }
      // There is no such index, or the server only speaks the protocol of one that is known.
      dialect.rollback(session);
      return Optional.empty();
    }
  }

  /** Leaves out the rows whose fault the database would not tell. */
  private List<Change> writable(
      List<Change> part, RowParameters parameters, TableEditor editor, OptionalLong limit) {
    List<Change> writable = new ArrayList<>();
    for (Change row : part) {
      if (rows.keyColumns().stream().anyMatch(column -> parameters.isInRepeatedHour(row, column))) {
        if (!row.removal()) {
          refuse(editor.keyRefusal(row) + ". TIME_ZONE has this local time twice");
        }
      } else if (limit.isPresent() && !row.removal() && parameters.bytes(row) > limit.getAsLong()) {
        refuse(
            "it is too large for the %d bytes that the database takes at once"
                .formatted(limit.getAsLong()));
      } else {
        writable.add(row);
      }
    }
    return writable;
  }

  /** Commits the part whole or not at all, and returns the parts to try in its place. */
  private List<List<Change>> commit(
      Connection session, TableEditor editor, List<Change> part, boolean firstTry)
      throws SQLException {
    try {
      requireWanted();
      dialect.beginWriting(session);
      List<Change> unheld = editor.apply(part);
      if (unheld.isEmpty()) {
        requireWanted();
        session.commit();
        return List.of();
      }
      dialect.rollback(session);
      unheld.forEach(row -> refuse(editor.keyRefusal(row)));
      Set<Change> refused = Collections.newSetFromMap(new IdentityHashMap<>());
      refused.addAll(unheld);
      return List.of(part.stream().filter(row -> !refused.contains(row)).toList());
    } catch (SQLException e) {
      JdbcDialect.Failure failure = dialect.classify(e);
      if (failure != JdbcDialect.Failure.VALUE && failure != JdbcDialect.Failure.ROW) {
        throw e;
      }
      dialect.rollback(session);
      if (part.size() > 1) {
        return List.of(
            part.subList(0, part.size() / 2), part.subList(part.size() / 2, part.size()));
      }
      if (firstTry && failure == JdbcDialect.Failure.ROW && !rows.keyColumns().isEmpty()) {
        // Another writer may have inserted the key just after it was looked for.
        return commit(session, editor, part, false);
      }
      if (editor.lacksColumn(e, part.get(0), name)) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The table %s needs a column that the query lacks; select it, or give it a default: %s"
                .formatted(name, pool.database().describe(e)));
      }
      refuse(pool.database().describe(e));
      return List.of();
    }
  }

  private void requireWanted() {
    if (abandoned) {
      throw new CancellationException();
    }
  }

  private void refuse(String reason) {
    refusals.add("The table %s refuses a row: %s".formatted(name, reason));
  }
}
