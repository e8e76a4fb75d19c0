package io.sluice.flink.kafka;

import io.sluice.connectors.source.kafka.StoredOffset;
import java.io.IOException;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.kafka.common.TopicPartition;

/** A partition that a reader has begun. The connector's own split has only the offset's number. */
final class ReadSplit extends KafkaPartitionSplit {
  final StoredOffset next;

  ReadSplit(TopicPartition partition, StoredOffset next) {
    super(partition, next.offset());
    this.next = next;
  }

  /** Writes and reads both kinds of split. */
  static final class Serializer implements SimpleVersionedSerializer<KafkaPartitionSplit> {
    /** Far from the connector's versions, which earlier savepoints have. */
    private static final int VERSION = 1001;

    private final KafkaPartitionSplitSerializer connector = new KafkaPartitionSplitSerializer();

    @Override
    public int getVersion() {
      return VERSION;
    }

    @Override
    public byte[] serialize(KafkaPartitionSplit split) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(128);
      SimpleVersionedSerialization.writeVersionAndSerialize(connector, split, out);
      out.writeUTF(split instanceof ReadSplit read ? read.next.toString() : "");
      return out.getCopyOfBuffer();
    }

    @Override
    public KafkaPartitionSplit deserialize(int version, byte[] bytes) throws IOException {
      if (version != VERSION) {
        return connector.deserialize(version, bytes);
      }
      DataInputDeserializer in = new DataInputDeserializer(bytes);
      KafkaPartitionSplit split =
          SimpleVersionedSerialization.readVersionAndDeSerialize(connector, in);
      String next = in.readUTF();
      return next.isEmpty()
          ? split
          : new ReadSplit(split.getTopicPartition(), StoredOffset.parse(next));
    }
  }
}
