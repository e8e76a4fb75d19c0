package io.sluice.connectors.source.kafka;

import io.sluice.connectors.client.kafka.Cluster;
import io.sluice.connectors.registry.RegistryOptions;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceType;
import java.util.List;

/** {@code TYPE='kafka'}: reads every partition of a topic. */
public final class KafkaSourceType implements SourceType {

  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public List<Option<?>> streamOptions() {
    return List.of(DATASOURCE.visible(), Cluster.START_OFFSET, RegistryOptions.FRAMED);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return Cluster.OPTIONS;
  }

  @Override
  public void checkConnection(Options options, Environment environment) {
    new Cluster(options, environment).properties();
    RegistryOptions.check(options, environment);
  }

  @Override
  public Source define(Options options, Environment environment) {
    checkConnection(options, environment);
    Cluster cluster = new Cluster(options, environment);
    return new KafkaSource(
        cluster, cluster.topic(), options.get(Cluster.START_OFFSET) == Cluster.Start.EARLIEST);
  }
}
