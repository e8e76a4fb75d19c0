package io.sluice.storage;

import io.sluice.storage.segment.SegmentStore;
import java.util.List;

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

  /** The log of that name, which exists from its first append on. */
  <E extends LogRecord> Log<E> log(String name, RecordCodec<E> codec);

  List<String> logNames();

  void deleteLog(String name);

  /** No log has had a record with a higher number. */
  long lastNumber();

  /** Makes several writes one. Reads need not see them until it returns. */
  void atomically(Runnable writes);

  @Override
  void close();
}
