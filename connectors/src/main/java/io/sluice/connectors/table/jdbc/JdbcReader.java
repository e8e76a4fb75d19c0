package io.sluice.connectors.table.jdbc;

import io.sluice.connectors.client.jdbc.JdbcDialect;
import io.sluice.connectors.client.jdbc.Pools;
import io.sluice.connectors.client.jdbc.QualifiedName;
import io.sluice.connectors.client.jdbc.StoredType;
import io.sluice.connectors.client.jdbc.TableLayout;
import io.sluice.connectors.spi.TableContext;
import io.sluice.connectors.spi.TableReader;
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
  private static final int FETCH_SIZE = 1000;

  private final Pools.Pool pool;
  private final JdbcDialect dialect;
  private final QualifiedName name;
  private final TableContext context;
  private final List<Integer> keyColumns;
  private volatile @Nullable TableLayout knownLayout;

  JdbcReader(Pools.Pool pool, QualifiedName name, TableContext context, List<Integer> keyColumns) {
    this.pool = pool;
    this.dialect = pool.database().dialect();
    this.name = name;
    this.context = context;
    this.keyColumns = keyColumns;
  }

  @Override
  public void read(List<List<Object>> keys, Receiver receiver) throws InterruptedException {
    pool.run(
        name + " cannot be read from",
        (session, firstTry) -> {
          TableLayout known = firstTry ? knownLayout : null;
          TableLayout layout = known == null ? discover(session) : known;
          dialect.enter(session, layout);
          new Search(session, layout, receiver, known != null).readAll(keys);
          dialect.leave(session, layout);
        });
  }

  private TableLayout discover(Connection session) throws SQLException {
    knownLayout = null;
    TableLayout layout = TableLayout.discover(session, pool.database(), name, context.columns());
    for (int column : keyColumns) {
      Field declared = context.columns().get(column);
      TableLayout.StoredColumn stored = layout.columns().get(column);
      if (!dialect.canMatch(stored.type(), declared.type().kind())) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The table %s cannot be searched by %s, which is %s in the database; declare that type, or join on another column"
                .formatted(name, declared, stored.typeName()));
      }
    }
    knownLayout = layout;
    return layout;
  }

  @Override
  public void close() {
    pool.release();
  }

  private final class Search {
    private final Connection session;
    private final TableLayout layout;
    private final Receiver receiver;
    private final boolean mayBeOutdated;

    /** The key's columns that the database compares. The receiver compares them all. */
    private final List<Integer> searched;

    Search(Connection session, TableLayout layout, Receiver receiver, boolean mayBeOutdated) {
      this.session = session;
      this.layout = layout;
      this.receiver = receiver;
      this.mayBeOutdated = mayBeOutdated;
      this.searched =
          keyColumns.stream()
              .filter(
                  column ->
                      dialect.canSearch(type(column), context.columns().get(column).type().kind()))
              .toList();
    }

    private StoredType type(int column) {
      return layout.columns().get(column).type();
    }

    void readAll(List<List<Object>> keys) throws SQLException {
      int step = searched.isEmpty() ? keys.size() : TableLayout.keysAtOnce(searched.size());
      for (int from = 0; from < keys.size(); from += step) {
        readIsolating(keys.subList(from, Math.min(keys.size(), from + step)));
      }
    }

    /**
     * One key that the database cannot take, such as a malformed uuid, must not fail the others.
     */
    private void readIsolating(List<List<Object>> keys) throws SQLException {
      try {
        query(keys);
      } catch (SQLException e) {
        if (dialect.classify(e) != JdbcDialect.Failure.VALUE) {
          throw e;
        }
        dialect.rollback(session);
        if (keys.size() == 1) {
          receiver.refused(
              keys.get(0), "The database cannot look the key up: " + pool.database().describe(e));
        } else {
          readIsolating(keys.subList(0, keys.size() / 2));
          readIsolating(keys.subList(keys.size() / 2, keys.size()));
        }
      }
    }

    private void query(List<List<Object>> keys) throws SQLException {
      List<Object> parameters = new ArrayList<>();
      List<Integer> perColumn = new ArrayList<>();
      for (List<Object> key : keys) {
        perColumn.clear();
        for (int column : searched) {
          List<Object> spellings =
              dialect.spellings(type(column), key.get(keyColumns.indexOf(column)), context.zone());
          parameters.addAll(spellings);
          perColumn.add(spellings.size());
        }
      }
      String sql =
          layout.select(layout.all(), false) + layout.where(searched, perColumn, keys.size());
      try (PreparedStatement statement = session.prepareStatement(sql)) {
        statement.setQueryTimeout(pool.database().timeoutSeconds());
        statement.setFetchSize(FETCH_SIZE);
        for (int i = 0; i < parameters.size(); i++) {
          statement.setObject(i + 1, parameters.get(i));
        }
        try (ResultSet rows = statement.executeQuery()) {
          if (mayBeOutdated && !layout.describes(rows.getMetaData(), dialect)) {
            throw new SQLException("The type of a column has changed");
          }
          receiver.begin(keys);
          while (rows.next()) {
            List<@Nullable Object> values = new ArrayList<>(layout.columns().size());
            for (TableLayout.StoredColumn column : layout.columns()) {
              values.add(dialect.read(column.type(), rows, values.size() + 1));
            }
            receiver.row(values);
          }
        }
      }
    }
  }
}
