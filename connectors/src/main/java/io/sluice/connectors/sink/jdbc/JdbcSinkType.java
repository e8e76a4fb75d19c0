package io.sluice.connectors.sink.jdbc;

import io.sluice.connectors.client.jdbc.Database;
import io.sluice.connectors.client.jdbc.Pools;
import io.sluice.connectors.client.jdbc.QualifiedName;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkContext;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.support.TimeOptions;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.List;
import java.util.Optional;

/** {@code TYPE='jdbc'}: inserts into a table, or with a key keeps it equal to the result. */
public final class JdbcSinkType implements SinkType {
  @Override
  public String name() {
    return "jdbc";
  }

  @Override
  public List<Option<?>> sinkOptions() {
    return List.of(DATASOURCE.visible(), KEY, TimeOptions.ZONE);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return Database.OPTIONS;
  }

  @Override
  public Optional<String> defaultFormat(Options options) {
    return Optional.empty();
  }

  @Override
  public Sink define(SinkContext context) {
    Options options = context.options();
    QualifiedName name = QualifiedName.of(options);
    if (!Database.isNamedBy(context.connection())) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "A jdbc sink needs CONF_KEY, to name a connection with TYPE='jdbc' and a URL; make one"
              + " with CREATE CONNECTION");
    }
    Database.check(context.connection(), context.environment(), context.plugins());
    return rows ->
        new JdbcWriter(
            Pools.lease(context.connection(), context.environment(), context.plugins()),
            name,
            rows,
            options.get(TimeOptions.ZONE));
  }
}
