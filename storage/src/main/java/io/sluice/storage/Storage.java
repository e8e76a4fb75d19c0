package io.sluice.storage;

import io.sluice.storage.segment.SegmentStore;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Where an engine keeps its data. Safe for many threads. A write is whole, and on disk if there is
 * one, when its method returns; one that fails throws {@code STORAGE_FAILED} and changes nothing.
 */
public interface Storage extends AutoCloseable {
  /** Whether what it holds outlives the process. */
  boolean isDurable();

  /** The table of that name, which is made if it is missing. */
  KeyedRows rows(String table, List<String> columns);

  CheckpointStore checkpoints();

  SegmentStore segments();

  /** Absent unless it is durable. */
  default Optional<ProgressFiles> progress() {
    return Optional.empty();
  }

  /** The log of that name, which exists from its first append on. It keeps the last codec given. */
  <E extends LogRecord> Log<E> log(String name, RecordCodec<E> codec);

  /** Appends to several of its logs, all or none. Such calls that share logs must not overlap. */
  default <E extends LogRecord> void appendTogether(List<Log.Append<E>> appends) {
    appends.forEach(each -> each.log().append(each.records(), each.head(), each.writerState()));
  }

  List<String> logNames();

  void deleteLog(String name);

  /** The records of that log up to this number are gone. */
  long trimmed(String name);

  /** Called about once a second: compacts logs, and gives back the space of what is trimmed. */
  void maintain();

  /** Copies all that it holds at one moment into a new or empty directory, named with no links. */
  void backUp(Path target);

  /** No log has had a record with a higher number. */
  long lastNumber();

  /**
   * Makes several writes of rows, checkpoints and new logs one. Reads need not see them until it
   * returns.
   */
  void atomically(Runnable writes);

  @Override
  void close();
}
