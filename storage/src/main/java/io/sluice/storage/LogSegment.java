package io.sluice.storage;

import io.sluice.storage.segment.Segment;
import java.util.List;
import java.util.Optional;

/** Consecutive records of a log, with no event missing among them, in a segment. */
public interface LogSegment<E extends LogRecord> {
  /**
   * What is known of them without reading the file.
   *
   * @param heapBytes an estimate of what their rows would hold in the heap
   */
  record Extent(
      long firstNumber,
      long lastNumber,
      long firstEvent,
      long endEvent,
      long latestTime,
      int records,
      long heapBytes) {
    /** Its events or its records, whichever are more. */
    public long size() {
      return Math.max(endEvent - firstEvent, records);
    }
  }

  /** A segment is full at this {@link Extent#size}. */
  int FULL_SIZE = 1 << 18;

  /** It is full at so many {@link Extent#heapBytes} too, as it is made in the heap. */
  long FULL_BYTES = Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 32);

  Segment segment();

  Extent extent();

  /** As {@link LogContents#after}, for a number below its last. */
  List<E> after(long number);

  /** As {@link LogContents#first}, of the records after a number. */
  Optional<Log.Place> first(long after, long event, long time);

  /** As {@link LogContents#floor}. */
  long floor(long number);
}
