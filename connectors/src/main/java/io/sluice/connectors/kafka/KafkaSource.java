package io.sluice.connectors.kafka;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Reconnector;
import io.sluice.connectors.support.SourceThread;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One topic. Each instance keeps its own offsets, and belongs to no consumer group. */
record KafkaSource(Cluster cluster, String topic, boolean fromEarliest) implements Source {
  @Override
  public List<Field> metadata() {
    return List.of(
        new Field("topic", DataType.STRING),
        new Field("partition", DataType.BIGINT),
        new Field("offset", DataType.BIGINT),
        new Field("key", DataType.STRING));
  }

  @Override
  public Optional<String> locate(Message message) {
    return Optional.of(message.metadata())
        .filter(values -> !values.isEmpty())
        .map(values -> "Partition " + values.get(1) + ", offset " + values.get(2));
  }

  @Override
  public SourceInstance open(Codec codec, SourceListener listener) {
    return start(listener, new Offsets(topic, Map.of()));
  }

  @Override
  public SourceInstance resume(Codec codec, SourceListener listener, Resumption resumption) {
    return start(listener, new Offsets(topic, resumption.offsets()));
  }

  private SourceInstance start(SourceListener listener, Offsets offsets) {
    TopicReader first = TopicReader.open(this, offsets);
    try {
      offsets.announceTo(listener);
    } catch (InterruptedException e) {
      first.close();
      Thread.currentThread().interrupt();
      throw KafkaFailures.unavailable("read '" + topic + "'", cluster, e);
    } catch (RuntimeException e) {
      first.close();
      throw e;
    }
    return SourceThread.start(
        "kafka " + topic,
        listener,
        guarded -> new Reconnector(() -> TopicReader.open(this, offsets)).run(first, guarded));
  }
}
