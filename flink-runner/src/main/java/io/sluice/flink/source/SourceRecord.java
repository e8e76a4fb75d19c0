package io.sluice.flink.source;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Message;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a source gives the operator that is chained to it. It is never serialized. */
public sealed interface SourceRecord {
  /** Messages of one partition, in its order. */
  record Messages(int partition, List<Message> messages) implements SourceRecord {}

  /** The stream as the reader has it, with a codec that is prepared for its messages. */
  record Bound(StreamBinding stream) implements SourceRecord {}

  /** Messages may be missing here. */
  record Missed(Gap gap) implements SourceRecord {}

  /** Input that could not become a message. */
  record Rejected(String reason, Message message) implements SourceRecord {}

  /**
   * How a reader stands. It comes several times a second.
   *
   * @param partitions those that it reads
   * @param settled whether every partition has its reader, so that this one will get no more of
   *     those that exist
   * @param quiet those of its partitions that hold nothing unread
   * @param streamQuiet whether no partition, of any reader, has had a message lately
   * @param longestSilence for how many milliseconds some partition has not grown, whichever task
   *     reads it; 0 if there is only one
   * @param backlog how many messages it has yet to read
   * @param outage why the outside cannot be reached
   */
  record Pulse(
      Set<Integer> partitions,
      boolean settled,
      Set<Integer> quiet,
      boolean streamQuiet,
      long longestSilence,
      long backlog,
      @Nullable String outage)
      implements SourceRecord {}
}
