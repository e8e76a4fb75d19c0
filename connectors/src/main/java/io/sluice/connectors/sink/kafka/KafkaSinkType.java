package io.sluice.connectors.sink.kafka;

import io.sluice.connectors.client.kafka.Cluster;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkContext;
import io.sluice.connectors.spi.SinkType;
import java.util.List;

/**
 * {@code TYPE='kafka'}: writes a record for each row, and with a key a tombstone for each removal.
 */
public final class KafkaSinkType implements SinkType {
  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public List<Option<?>> sinkOptions() {
    return List.of(DATASOURCE.visible(), KEY);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return Cluster.OPTIONS;
  }

  @Override
  public Sink define(SinkContext context) {
    Cluster cluster = new Cluster(context.options(), context.environment());
    cluster.properties();
    String topic = cluster.topic();
    return rows -> new TopicWriter(cluster, topic, rows);
  }
}
