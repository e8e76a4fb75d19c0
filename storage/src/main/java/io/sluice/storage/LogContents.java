package io.sluice.storage;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Optional;

/**
 * The records of a log at one moment, which stay readable until this is closed: the older ones in
 * segments, and then the fresh ones.
 *
 * @param segments the first may begin with records that are trimmed
 */
public record LogContents<E extends LogRecord>(
    Log.Trim trimmed, List<LogSegment<E>> segments, List<E> fresh, Runnable release)
    implements AutoCloseable {
  private static final int PAGE_RECORDS = 256;

  /** The next few records, and at least one if there is any. */
  public List<E> after(long number) {
    long after = Math.max(number, trimmed.through());
    for (LogSegment<E> segment : segments) {
      if (segment.extent().lastNumber() > after) {
        return segment.after(after);
      }
    }
    return fresh.stream().filter(record -> record.number() > after).limit(PAGE_RECORDS).toList();
  }

  /** The first record that holds this event or a later one, and is not older than the time. */
  public Optional<Log.Place> first(long event, long time) {
    return first(trimmed.through(), event, time);
  }

  /** How many events the log had with the records up to a number; all, if none follows. */
  public long eventsThrough(long number) {
    return first(number, -1, Long.MIN_VALUE).map(Log.Place::firstEvent).orElse(Long.MAX_VALUE);
  }

  /** The time of its last record, or the latest in its last segment. */
  public Optional<Long> latestTime() {
    if (!fresh.isEmpty()) {
      return Optional.of(fresh.get(fresh.size() - 1).time());
    }
    return segments.isEmpty()
        ? Optional.empty()
        : Optional.of(segments.get(segments.size() - 1).extent().latestTime());
  }

  /** The highest number of a record that is not above this one, or 0. */
  public long floor(long number) {
    long floor = 0;
    for (LogSegment<E> segment : segments) {
      LogSegment.Extent extent = segment.extent();
      if (extent.lastNumber() <= number) {
        floor = extent.lastNumber();
      } else if (extent.firstNumber() <= number) {
        floor = segment.floor(number);
      }
    }
    for (E record : fresh) {
      floor = record.number() <= number ? record.number() : floor;
    }
    return floor > trimmed.through() ? floor : 0;
  }

  @Override
  public void close() {
    release.run();
  }

  private Optional<Log.Place> first(long after, long event, long time) {
    for (LogSegment<E> segment : segments) {
      LogSegment.Extent extent = segment.extent();
      Optional<Log.Place> found =
          extent.lastNumber() > after && extent.endEvent() > event && extent.latestTime() >= time
              ? segment.first(after, event, time)
              : Optional.empty();
      if (found.isPresent()) {
        return found;
      }
    }
    return MemoryLog.first(Iterables.filter(fresh, record -> record.number() > after), event, time);
  }
}
