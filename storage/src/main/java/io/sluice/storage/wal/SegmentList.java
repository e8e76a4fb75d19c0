package io.sluice.storage.wal;

import io.sluice.storage.LogRecord;
import io.sluice.storage.LogSegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The segments of a log at one time. It has a reference to each for as long as anyone has one to
 * it.
 */
final class SegmentList<E extends LogRecord> {
  /** Fewer are not worth a merge, unless they nearly fill a segment. */
  private static final int LEAST_MERGED = 6;

  /** In a log that is trimmed a merge makes at most this share of it, so that space comes back. */
  private static final int SEGMENTS_PER_RETENTION = 4;

  private static final int ALWAYS_MERGED_SIZE = 8192;

  private final List<LogSegment<E>> segments;
  private final AtomicInteger references = new AtomicInteger(1);

  SegmentList(List<LogSegment<E>> segments) {
    this.segments = List.copyOf(segments);
    segments.forEach(each -> each.segment().retain());
  }

  List<LogSegment<E>> all() {
    return segments;
  }

  /** Only one who has a reference may take another. */
  void retain() {
    references.incrementAndGet();
  }

  void release() {
    if (references.decrementAndGet() == 0) {
      segments.forEach(each -> each.segment().close());
    }
  }

  /** The added ones come last. */
  SegmentList<E> replacing(List<LogSegment<E>> removed, List<LogSegment<E>> added) {
    List<LogSegment<E>> next = new ArrayList<>(segments);
    next.removeAll(new HashSet<>(removed));
    next.addAll(added);
    return new SegmentList<>(next);
  }

  /** Those that have only records up to the number. */
  List<LogSegment<E>> through(long number) {
    return segments.stream().takeWhile(each -> each.extent().lastNumber() <= number).toList();
  }

  /**
   * The last few, if they are due to become one. None is over twice the size of those after it, so
   * a record is written a few times at most.
   */
  List<LogSegment<E>> toMerge(boolean isTrimmed) {
    long all = segments.stream().mapToLong(each -> each.extent().size()).sum();
    long most =
        isTrimmed
            ? Math.min(
                LogSegment.FULL_SIZE, Math.max(ALWAYS_MERGED_SIZE, all / SEGMENTS_PER_RETENTION))
            : LogSegment.FULL_SIZE;
    long size = 0;
    long bytes = 0;
    int first = segments.size();
    for (; first > 0; first--) {
      LogSegment.Extent next = segments.get(first - 1).extent();
      if (size + next.size() > most
          || bytes + next.heapBytes() > LogSegment.FULL_BYTES
          || (size > 0 && next.size() > 2 * Math.max(size, StoredLog.MOST_FRESH_RECORDS))) {
        break;
      }
      size += next.size();
      bytes += next.heapBytes();
    }
    boolean nearlyFull = size > LogSegment.FULL_SIZE / 2 || bytes > LogSegment.FULL_BYTES / 2;
    return segments.size() - first < (nearlyFull ? LEAST_MERGED / 2 : LEAST_MERGED)
        ? List.of()
        : segments.subList(first, segments.size());
  }
}
