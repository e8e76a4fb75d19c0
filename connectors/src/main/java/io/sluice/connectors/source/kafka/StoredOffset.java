package io.sluice.connectors.source.kafka;

import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * Where a partition goes on, with what shows that the offset still means the same.
 *
 * @param epoch the leader's when the record before it was written, by which a broker tells whether
 *     its log has been cut since
 * @param topicId empty if the broker has none, or if the offset was stored without it
 */
public record StoredOffset(long offset, Optional<Integer> epoch, String topicId) {
  private static final int NO_EPOCH = -1;

  /** Reads what {@link #toString} gives, or an offset alone. */
  public static StoredOffset parse(String text) {
    String[] parts = text.split(" ", -1);
    long offset = Long.parseLong(parts[0]);
    return parts.length == 1
        ? new StoredOffset(offset, Optional.empty(), "")
        : new StoredOffset(
            offset,
            Optional.of(Integer.valueOf(parts[1])).filter(epoch -> epoch != NO_EPOCH),
            parts[2]);
  }

  OffsetAndMetadata toSeek() {
    return new OffsetAndMetadata(offset, epoch, "");
  }

  @Override
  public String toString() {
    return offset + " " + epoch.orElse(NO_EPOCH) + " " + topicId;
  }
}
