package io.sluice.storage;

import io.sluice.core.spi.Bytes;
import io.sluice.storage.segment.Segment;
import io.sluice.storage.segment.SegmentStore;
import java.util.List;

/** The stored forms of a log's records: one by one while they are fresh, and then in segments. */
public interface RecordCodec<E extends LogRecord> {
  byte[] encode(E record);

  /** The head came with these records, or after them. */
  List<E> decode(Bytes head, List<byte[]> records);

  /** Writes all the records, or none. The caller closes the segments. */
  List<LogSegment<E>> pack(List<E> records, SegmentStore store);

  /** As {@link #pack}, less the provisional records up to a number. */
  List<LogSegment<E>> merge(List<LogSegment<E>> parts, long provisional, SegmentStore store);

  /** It takes no reference of its own. */
  LogSegment<E> open(Segment segment);
}
