package io.sluice.flink.kafka;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.source.kafka.StoredOffset;
import io.sluice.flink.source.InputType;
import io.sluice.flink.source.SourceRecord;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeHint;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceOptions;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumStateSerializer;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.common.TopicPartition;

/**
 * A topic whose partitions Flink's Kafka connector hands out. It is set up on the cluster from the
 * stream's definition, so that passwords that are kept in files stay out of the job.
 *
 * @param partitions how many the topic had when the job was submitted
 */
record TopicSource(Job.Input input, Job.Limits limits, int partitions)
    implements Source<SourceRecord, KafkaPartitionSplit, KafkaSourceEnumState> {
  private static final String DISCOVERY_MILLIS = "2000";

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<SourceRecord, KafkaPartitionSplit> createReader(SourceReaderContext context) {
    return new PartitionsReader(InputType.bind(input, limits), input.start());
  }

  @Override
  public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> createEnumerator(
      SplitEnumeratorContext<KafkaPartitionSplit> context) throws IOException {
    return restoreEnumerator(context, new KafkaSourceEnumState(Set.of(), false));
  }

  @Override
  public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restoreEnumerator(
      SplitEnumeratorContext<KafkaPartitionSplit> context, KafkaSourceEnumState state)
      throws IOException {
    StreamBinding stream = InputType.bind(input, limits);
    return new SettlingEnumerator(
        connector(stream).restoreEnumerator(context, state),
        context,
        KafkaInputType.topicOf(stream).topic(),
        partitions);
  }

  @Override
  public SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
    return new ReadSplit.Serializer();
  }

  @Override
  public SimpleVersionedSerializer<KafkaSourceEnumState> getEnumeratorCheckpointSerializer() {
    return new KafkaSourceEnumStateSerializer();
  }

  private KafkaSource<ConsumerRecord<byte[], byte[]>> connector(StreamBinding stream) {
    var topic = KafkaInputType.topicOf(stream);
    Properties properties = new Properties();
    topic
        .consumerProperties()
        .forEach(
            (key, value) ->
                properties.setProperty(
                    key, value instanceof Class<?> type ? type.getName() : value.toString()));
    properties.remove(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG);
    properties.setProperty(
        KafkaSourceOptions.PARTITION_DISCOVERY_INTERVAL_MS.key(), DISCOVERY_MILLIS);
    return KafkaSource.<ConsumerRecord<byte[], byte[]>>builder()
        .setProperties(properties)
        .setKafkaSubscriber(new PatientSubscriber(topic.topic()))
        .setStartingOffsets(new Start(input.start()))
        .setDeserializer(new AsTheyAre())
        .build();
  }

  /** A partition that had no offset when the query was made is read from its beginning. */
  private record Start(Map<String, String> offsets) implements OffsetsInitializer {
    @Override
    public Map<TopicPartition, Long> getPartitionOffsets(
        Collection<TopicPartition> partitions, PartitionOffsetsRetriever retriever) {
      Map<TopicPartition, Long> start = new HashMap<>();
      for (TopicPartition partition : partitions) {
        String offset = offsets.get(partition.toString());
        start.put(
            partition,
            offset == null
                ? KafkaPartitionSplit.EARLIEST_OFFSET
                : StoredOffset.parse(offset).offset());
      }
      return start;
    }

    @Override
    @SuppressWarnings("deprecation") // The connector asks for this type.
    public OffsetResetStrategy getAutoOffsetResetStrategy() {
      return OffsetResetStrategy.NONE;
    }
  }

  /** The connector's builder wants one, though its reader is not used. */
  private record AsTheyAre()
      implements KafkaRecordDeserializationSchema<ConsumerRecord<byte[], byte[]>> {
    @Override
    public void deserialize(
        ConsumerRecord<byte[], byte[]> record, Collector<ConsumerRecord<byte[], byte[]>> output) {
      output.collect(record);
    }

    @Override
    public TypeInformation<ConsumerRecord<byte[], byte[]>> getProducedType() {
      return TypeInformation.of(new TypeHint<ConsumerRecord<byte[], byte[]>>() {});
    }
  }
}
