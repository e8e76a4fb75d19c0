package io.sluice.connectors.sink.kafka;

import io.sluice.connectors.client.kafka.Cluster;
import io.sluice.connectors.registry.RegistryOptions;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkContext;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.spi.Template;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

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
    return List.of(DATASOURCE.visible(), KEY, RegistryOptions.FRAMED, RegistryOptions.SUBJECT);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return Cluster.OPTIONS;
  }

  @Override
  public Sink define(SinkContext context) {
    Cluster cluster = new Cluster(context.options(), context.environment());
    cluster.properties();
    Options options = context.options();
    Template topic = Template.ofAddress(options, DATASOURCE, options.get(DATASOURCE));
    if (!Cluster.isTopic(topic.sample("x"))) {
      // Refuses it.
      cluster.topic();
    }
    return Sink.of(
        rows -> topics(topic, rows, options),
        (rows, topics) -> new TopicWriter(cluster, topics, rows));
  }

  /** A topic's name has no escapes, so a value that it cannot hold is a row error. */
  private static Function<List<@Nullable Object>, String> topics(
      Template topic, SinkRows rows, Options options) {
    Function<List<@Nullable Object>, String> names =
        topic.addresses(rows.columns(), value -> value);
    if (topic.isConstant()) {
      return names;
    }
    if (!rows.keyColumns().isEmpty() && !topic.readsOnly(rows.keyColumns(), rows.columns())) {
      throw options.refuse(
          DATASOURCE,
          "its template may name only columns of KEY, or a key's records would be in several"
              + " topics");
    }
    return row -> {
      String name = names.apply(row);
      if (!Cluster.isTopic(name) || name.startsWith("__")) {
        throw new SluiceException(
            ErrorCode.INVALID_VALUE,
            "It has no Kafka topic: '%.300s' is not up to 249 letters, digits, dots, hyphens and underscores, or begins with two underscores"
                .formatted(name));
      }
      return name;
    };
  }
}
