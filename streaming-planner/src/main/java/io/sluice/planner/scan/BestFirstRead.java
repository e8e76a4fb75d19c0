package io.sluice.planner.scan;

import io.sluice.core.batch.Batch;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Reads a scan for its first rows in some order. It takes the splits with the best statistics
 * first, and stops at the first that cannot beat the rows so far.
 */
public final class BestFirstRead {
  /** Each split has at least so many positions for its rows. */
  private static final long POSITIONS_PER_LEAF = 1L << 32;

  /**
   * The last of the rows that are wanted so far.
   *
   * @param value what it has in the first key
   * @param position only a row before this one can win with the same value
   */
  public record Bound(@Nullable Object value, long position) {}

  /** Keeps the first rows. */
  public interface Ranker {
    /** The positions of the rows count up from {@code first}, and are in the order of the scan. */
    void add(Batch batch, long first);

    /**
     * Nothing while it has too few rows.
     *
     * @param exact whether it must be that of all rows so far, and not just of some
     */
    Optional<Bound> bound(boolean exact);
  }

  /** The {@code best} value counts only if it is {@code known}. */
  private record Candidate(Split split, long from, long to, boolean known, @Nullable Object best) {}

  private final ScanStream stream;
  private final int column;
  private final SortKey key;
  private final Ranker ranker;
  private final PriorityQueue<Candidate> queue;
  private long position;

  /** The first {@code key} is the {@code column} of the stream's split. */
  public BestFirstRead(ScanStream stream, int column, SortKey key, Ranker ranker) {
    this.stream = stream;
    this.column = column;
    this.key = key;
    this.ranker = ranker;
    queue = new PriorityQueue<>(this::compare);
  }

  public void read() {
    offer(stream.split(), 0, Long.MAX_VALUE);
    for (Candidate next = queue.poll(); next != null; next = queue.poll()) {
      stream.host().checkAlive();
      // A split with no count may stand for events that were lost, and fail if it is read.
      Bound bound = ranker.bound(next.known && next.split.rows().isEmpty()).orElse(null);
      if (bound != null && next.known && !mayBeat(next, bound)) {
        return;
      }
      visit(next, bound);
    }
  }

  private void visit(Candidate candidate, @Nullable Bound bound) {
    // With no bound, since each part is judged when its turn comes.
    List<Split> parts = candidate.split.parts(stream.filter()).orElse(null);
    if (parts != null && parts.isEmpty()) {
      return;
    }
    long each = parts == null ? 0 : (candidate.to - candidate.from) / parts.size();
    if (parts != null && each >= POSITIONS_PER_LEAF) {
      for (int part = 0; part < parts.size(); part++) {
        offer(parts.get(part), candidate.from + part * each, candidate.from + (part + 1) * each);
      }
      return;
    }
    position = candidate.from;
    stream
        .over(candidate.split, bound == null ? stream.filter() : within(bound))
        .read(
            batch -> {
              ranker.add(batch, position);
              position += batch.size();
            });
  }

  /** A test leaves out NULLs, so there is none where they come first. */
  private ScanFilter within(Bound bound) {
    if (bound.value == null || key.nullsFirst()) {
      return stream.filter();
    }
    return stream
        .filter()
        .and(
            key.descending()
                ? ColumnTest.between(column, bound.value, null)
                : ColumnTest.between(column, null, bound.value));
  }

  private void offer(Split split, long from, long to) {
    ColumnStatistics values = split.statistics(column).orElse(null);
    Object best = null;
    if (values != null && !(key.nullsFirst() && values.nulls() > 0)) {
      best = key.descending() ? values.max() : values.min();
    }
    queue.add(new Candidate(split, from, to, values != null, best));
  }

  private boolean mayBeat(Candidate candidate, Bound bound) {
    int order = key.compare(candidate.best, bound.value);
    return order < 0 || (order == 0 && candidate.from < bound.position);
  }

  private int compare(Candidate left, Candidate right) {
    int order =
        left.known && right.known
            ? key.compare(left.best, right.best)
            : Boolean.compare(left.known, right.known);
    return order != 0 ? order : Long.compare(left.from, right.from);
  }
}
