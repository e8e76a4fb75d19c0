package io.sluice.connectors.table.jdbc;

import io.sluice.connectors.client.jdbc.Database;
import io.sluice.connectors.client.jdbc.Pools;
import io.sluice.connectors.client.jdbc.QualifiedName;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.spi.Table;
import io.sluice.connectors.spi.TableContext;
import io.sluice.connectors.spi.TableType;
import java.util.List;

/** {@code TYPE='jdbc'}: a table or view of an outside database. */
public final class JdbcTableType implements TableType {
  @Override
  public String name() {
    return "jdbc";
  }

  @Override
  public List<Option<?>> tableOptions() {
    return List.of(SourceType.DATASOURCE.visible());
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return Database.OPTIONS;
  }

  @Override
  public void checkConnection(Options connection, Environment environment, ClassLoader plugins) {
    Database.check(connection, environment, plugins);
  }

  @Override
  public Table define(TableContext context) {
    QualifiedName name = QualifiedName.of(context.options());
    return keyColumns ->
        new JdbcReader(
            Pools.lease(context.connection(), context.environment(), context.plugins()),
            name,
            context,
            keyColumns);
  }
}
