package io.sluice.flink.kafka;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.source.kafka.KafkaSource;
import io.sluice.connectors.source.kafka.TopicProbe;
import io.sluice.flink.source.InputType;
import io.sluice.flink.source.SourceRecord;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.connector.source.Source;

/** {@code TYPE='kafka'} on Flink. */
public final class KafkaInputType implements InputType {
  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public boolean hasPartitions() {
    return true;
  }

  @Override
  public Map<String, String> startOf(StreamBinding stream) {
    KafkaSource topic = topicOf(stream);
    try (TopicProbe probe = new TopicProbe(topic)) {
      // Asked in any case, since it shows that the topic is there.
      Map<String, String> latest = probe.latest();
      return topic.fromEarliest() ? new TreeMap<>() : latest;
    }
  }

  @Override
  public Source<SourceRecord, ?, ?> source(Job.Input input, Job.Limits limits) {
    try (TopicProbe probe = new TopicProbe(topicOf(InputType.bind(input, limits)))) {
      return new TopicSource(input, limits, probe.ends().size());
    }
  }

  static KafkaSource topicOf(StreamBinding stream) {
    return (KafkaSource) stream.source().orElseThrow();
  }
}
