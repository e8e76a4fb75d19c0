package io.sluice.connectors.kafka;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceType;
import java.util.List;
import java.util.stream.Stream;

/** {@code TYPE='kafka'}: reads every partition of a topic. */
public final class KafkaSourceType implements SourceType {
  private enum Start {
    LATEST,
    EARLIEST
  }

  private static final Option<Start> START_OFFSET =
      Option.choice("START_OFFSET", Start.class, "Where a stream with no stored offsets starts.")
          .alsoNamed("OFFSET", "START_FROM", "AUTO_OFFSET_RESET")
          .withDefault("latest");

  /** Of a connection, which a sink may use too. */
  static final List<Option<?>> CONNECTION_OPTIONS =
      Stream.concat(Cluster.OPTIONS.stream(), Stream.of(START_OFFSET)).toList();

  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public List<Option<?>> streamOptions() {
    return List.of(START_OFFSET);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return CONNECTION_OPTIONS;
  }

  @Override
  public void checkConnection(Options options, Environment environment) {
    new Cluster(options, environment).properties();
  }

  @Override
  public Source define(Options options, Environment environment) {
    checkConnection(options, environment);
    Cluster cluster = new Cluster(options, environment);
    return new KafkaSource(cluster, cluster.topic(), options.get(START_OFFSET) == Start.EARLIEST);
  }
}
