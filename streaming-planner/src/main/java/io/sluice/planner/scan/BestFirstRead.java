package io.sluice.planner.scan;

import io.sluice.core.batch.Batch;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Reads a scan for its first rows in some order. It takes the splits with the best statistics
 * first.
 */
public final class BestFirstRead {
  /** Each split has at least so many positions for its rows. */
  private static final long POSITIONS_PER_LEAF = 1L << 32;

  /**
   * A split that has yet to be read. Its rows have positions from one number up to the other.
   *
   * @param best if it is {@code known}, no row has a value in the first key that sorts before it
   */
  public record Candidate(Split split, long from, long to, boolean known, @Nullable Object best) {}

  /** Keeps the first rows. */
  public interface Ranker {
    /** The positions of the rows count up from {@code first}, and are in the order of the scan. */
    void add(Batch batch, long first);

    /**
     * The filter for a split whose best value is known; nothing if neither it nor a worse one
     * matters.
     */
    Optional<ScanFilter> narrow(ScanFilter filter, Candidate candidate);
  }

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
      Optional<ScanFilter> filter =
          next.known ? ranker.narrow(stream.filter(), next) : Optional.of(stream.filter());
      if (filter.isEmpty()) {
        return;
      }
      visit(next, filter.get());
    }
  }

  private void visit(Candidate candidate, ScanFilter filter) {
    Split split = candidate.split;
    List<Split> parts = split.parts(filter).orElse(null);
    long each = parts == null ? 0 : (candidate.to - candidate.from) / Math.max(1, parts.size());
    if (parts != null && each >= POSITIONS_PER_LEAF) {
      for (int part = 0; part < parts.size(); part++) {
        offer(parts.get(part), candidate.from + part * each, candidate.from + (part + 1) * each);
      }
      return;
    }
    position = candidate.from;
    // Uncut, since the ranker's tests are for this thread alone.
    Split whole = parts == null ? split : Split.of(() -> split.read(filter, stream.timed()));
    stream
        .over(whole, filter)
        .read(
            batch -> {
              ranker.add(batch, position);
              position += batch.size();
            });
  }

  private void offer(Split split, long from, long to) {
    ColumnStatistics values = split.statistics(column).orElse(null);
    Object best = null;
    if (values != null && !(key.nullsFirst() && values.nulls() > 0)) {
      best = key.descending() ? values.max() : values.min();
    }
    queue.add(new Candidate(split, from, to, values != null, best));
  }

  private int compare(Candidate left, Candidate right) {
    int order =
        left.known && right.known
            ? key.compare(left.best, right.best)
            : Boolean.compare(left.known, right.known);
    return order != 0 ? order : Long.compare(left.from, right.from);
  }
}
