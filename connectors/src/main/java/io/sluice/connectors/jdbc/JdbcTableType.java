package io.sluice.connectors.jdbc;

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
  private final Pools pools = new Pools();

  @Override
  public String name() {
    return "jdbc";
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return Database.OPTIONS;
  }

  @Override
  public void checkConnection(Options connection, Environment environment, ClassLoader plugins) {
    Database.of(connection, environment, plugins);
  }

  @Override
  public Table define(TableContext context) {
    Options options = context.options();
    TableName name =
        TableName.parse(options.get(SourceType.DATASOURCE))
            .orElseThrow(
                () ->
                    options.refuse(
                        SourceType.DATASOURCE,
                        "it must name a table or view, as in 'machines' or 'plant.\"Old"
                            + " Machines\"'"));
    return keyColumns -> new JdbcReader(pools.lease(context), name, context, keyColumns);
  }
}
