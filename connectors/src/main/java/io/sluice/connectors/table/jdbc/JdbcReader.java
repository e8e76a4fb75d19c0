package io.sluice.connectors.table.jdbc;

import io.sluice.connectors.client.jdbc.JdbcFailures;
import io.sluice.connectors.client.jdbc.Pools;
import io.sluice.connectors.client.jdbc.QualifiedName;
import io.sluice.connectors.client.jdbc.TableLayout;
import io.sluice.connectors.spi.TableContext;
import io.sluice.connectors.spi.TableReader;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the rows of many keys with few queries. Keys travel only as parameters. */
final class JdbcReader implements TableReader {
  /** Within what every common database takes in one statement. */
  private static final int MOST_PARAMETERS = 500;

  private static final int FETCH_SIZE = 1000;

  private final Pools.Pool pool;
  private final QualifiedName name;
  private final TableContext context;
  private final List<Integer> keyColumns;
  private final int timeoutSeconds;
  private volatile @Nullable TableLayout knownLayout;

  JdbcReader(Pools.Pool pool, QualifiedName name, TableContext context, List<Integer> keyColumns) {
    this.pool = pool;
    this.name = name;
    this.context = context;
    this.keyColumns = keyColumns;
    this.timeoutSeconds = (int) pool.database().queryTimeout().toSeconds();
  }

  @Override
  public void read(List<List<Object>> keys, Receiver receiver) throws InterruptedException {
    Connection session = borrow();
    try {
      TableLayout layout = layout(session);
      int step = Math.max(1, MOST_PARAMETERS / Math.max(1, keyColumns.size()));
      for (int from = 0; from < keys.size(); from += step) {
        readIsolating(
            session, layout, keys.subList(from, Math.min(keys.size(), from + step)), receiver);
      }
      session.close();
    } catch (SQLException e) {
      knownLayout = null;
      pool.discard(session);
      throw JdbcFailures.ofReading(e, pool.database(), name);
    } catch (RuntimeException | Error e) {
      pool.discard(session);
      throw e;
    }
  }

  private Connection borrow() throws InterruptedException {
    try {
      return pool.borrow();
    } catch (SQLException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      throw JdbcFailures.ofConnecting(e, pool.database());
    }
  }

  private TableLayout layout(Connection session) throws SQLException {
    TableLayout layout = knownLayout;
    if (layout == null) {
      layout = TableLayout.discover(session, name, context.columns(), timeoutSeconds);
      for (int column : keyColumns) {
        Field declared = context.columns().get(column);
        TableLayout.StoredColumn stored = layout.columns().get(column);
        if (!stored.type().canMatch(declared.type().kind())) {
          throw new SluiceException(
              ErrorCode.INVALID_DEFINITION,
              "The table %s cannot be searched by %s, which is %s in the database; declare that type, or join on another column"
                  .formatted(name, declared, stored.typeName()));
        }
      }
      knownLayout = layout;
    }
    return layout;
  }

  /** One key that the database cannot take, such as a malformed uuid, must not fail the others. */
  private void readIsolating(
      Connection session, TableLayout layout, List<List<Object>> keys, Receiver receiver)
      throws SQLException {
    try {
      query(session, layout, keys, receiver);
    } catch (SQLException e) {
      if (!JdbcFailures.isAboutAValue(e)) {
        throw e;
      }
      session.rollback();
      if (keys.size() == 1) {
        receiver.refused(
            keys.get(0), "The database cannot look the key up: " + pool.database().describe(e));
      } else {
        readIsolating(session, layout, keys.subList(0, keys.size() / 2), receiver);
        readIsolating(session, layout, keys.subList(keys.size() / 2, keys.size()), receiver);
      }
    }
  }

  private void query(
      Connection session, TableLayout layout, List<List<Object>> keys, Receiver receiver)
      throws SQLException {
    try (PreparedStatement statement =
        session.prepareStatement(layout.select(keyColumns, keys.size()))) {
      statement.setQueryTimeout(timeoutSeconds);
      statement.setFetchSize(FETCH_SIZE);
      int parameter = 1;
      for (List<Object> key : keys) {
        for (int part = 0; part < key.size(); part++) {
          layout
              .columns()
              .get(keyColumns.get(part))
              .type()
              .bind(statement, parameter++, key.get(part), context.zone());
        }
      }
      try (ResultSet rows = statement.executeQuery()) {
        receiver.begin(keys);
        while (rows.next()) {
          List<@Nullable Object> values = new ArrayList<>(layout.columns().size());
          for (TableLayout.StoredColumn column : layout.columns()) {
            values.add(column.type().read(rows, values.size() + 1));
          }
          receiver.row(values);
        }
      }
    }
  }

  @Override
  public void close() {
    pool.release();
  }
}
