package io.sluice.storage.table;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One reference to each of some segments, so that a snapshot of them all costs one count. */
final class SegmentSet {
  private final List<SortedSegment> segments;
  private final AtomicInteger references = new AtomicInteger(1);

  /** Takes references of its own. */
  SegmentSet(List<SortedSegment> segments) {
    this.segments = segments;
    segments.forEach(SortedSegment::retain);
  }

  /** Only one who has a reference may take another. */
  SegmentSet retain() {
    references.incrementAndGet();
    return this;
  }

  void release() {
    if (references.decrementAndGet() == 0) {
      segments.forEach(SortedSegment::close);
    }
  }
}
