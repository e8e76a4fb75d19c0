package io.sluice.engine.durable;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.batch.Batch;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** What a standing query writes to. One thread calls it at a time, and may wait. */
interface TargetWriter extends AutoCloseable {
  /**
   * As {@link SinkWriter#write}.
   *
   * @param entry the rows are the last that the entries up to this number give
   */
  List<String> write(List<Change> changes, long entry, IntentLog intents)
      throws InterruptedException;

  /** Whether it takes whole entries as they are, and by {@link #writeEntries}. */
  default boolean takesBatches() {
    return false;
  }

  /**
   * A large entry is given alone.
   *
   * @param refusals gets the reason for each row that it can never take
   */
  default void writeEntries(List<List<Batch>> entries, long last, Consumer<String> refusals) {
    write(entries.stream().flatMap(List::stream).toList(), last).forEach(refusals);
  }

  /** Writes the rows of entries, all or none. */
  default List<String> write(List<Batch> batches, long entry) {
    throw new IllegalStateException("It takes boxed rows");
  }

  /** As {@link SinkWriter#finish}. */
  default List<String> finish(byte[] intent, IntentLog intents) throws InterruptedException {
    return List.of();
  }

  /** Equal for the writers that can finish each other's intents. */
  default String identity() {
    return "";
  }

  default boolean isKeyed() {
    return false;
  }

  /** Whether the rows of one entry may come in several writes. */
  default boolean takesParts() {
    return false;
  }

  /** As {@link SinkWriter#rowsPerWrite}. */
  default OptionalInt rowsPerWrite() {
    return OptionalInt.empty();
  }

  /** As {@link SinkWriter#linger}. */
  default Duration linger() {
    return Duration.ZERO;
  }

  /** Whether it has had the rows of this entry before a restart. */
  default boolean has(long entry) {
    return false;
  }

  /** Says that the query begins anew, and that the rows of all entries are to be written. */
  default void forgetEntries() {}

  default boolean takesErrors() {
    return false;
  }

  default void writeError(String reason, IntentLog intents) throws InterruptedException {}

  @Override
  default void close() {}
}
