package io.sluice.storage.table;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the segments of a table to merge next. A merge takes a few of like size and width, and
 * cuts their rows into narrower ranges. So it is short, and a row is rewritten only a logarithmic
 * number of times. Rows that come in the order of time are in segments that do not overlap, and
 * stay there.
 */
final class MergePolicy {
  private static final int FAN_IN = 4;
  private static final int LIKE_WIDTHS = 3;

  private MergePolicy() {}

  /** None if the table is in good shape. The segments are in the order of their lowest rows. */
  static List<SegmentRows> choose(List<SegmentRows> segments, TableStore store) {
    List<SegmentRows> byMedian =
        segments.stream()
            .sorted((one, other) -> ColumnOrder.compare(one.sorted.median, other.sorted.median))
            .toList();
    return overlapping(segments)
        .or(
            () ->
                firstBalanced(
                    byMedian,
                    segment -> Rewrite.fill(segment.size(), segment.rowBytes(), store) < 0.5))
        .orElseGet(() -> segments.stream().filter(SegmentRows::isSparse).limit(1).toList());
  }

  /** Some that all reach across the median of one, so that a lookup there must try each. */
  private static Optional<List<SegmentRows>> overlapping(List<SegmentRows> segments) {
    SegmentIndex index = new SegmentIndex(segments);
    List<List<SegmentRows>> stacks =
        segments.stream().map(one -> across(one.sorted.median, index)).toList();
    // A segment's width is the number of medians that it reaches across.
    Multiset<SegmentRows> widths = HashMultiset.create(Iterables.concat(stacks));
    for (List<SegmentRows> stack : stacks) {
      for (int least : stack.stream().mapToInt(widths::count).distinct().toArray()) {
        Optional<List<SegmentRows>> chosen =
            firstBalanced(
                stack.stream()
                    .filter(
                        segment ->
                            widths.count(segment) >= least
                                && widths.count(segment) <= LIKE_WIDTHS * least)
                    .toList(),
                any -> true);
        if (chosen.isPresent()) {
          return chosen;
        }
      }
    }
    return Optional.empty();
  }

  /**
   * The smallest first. They reach strictly across, or segments of equal rows would be merged for
   * ever.
   */
  private static List<SegmentRows> across(@Nullable Object[] row, SegmentIndex index) {
    return index.candidates(row).stream()
        .filter(
            segment ->
                ColumnOrder.compare(segment.sorted.lowest, row) < 0
                    && ColumnOrder.compare(row, segment.sorted.highest) < 0)
        .sorted(Comparator.comparingInt(SegmentRows::size))
        .toList();
  }

  /** The first neighbours that all pass a test, and of which none has most of their rows. */
  private static Optional<List<SegmentRows>> firstBalanced(
      List<SegmentRows> segments, Predicate<SegmentRows> test) {
    for (int from = 0; from + FAN_IN <= segments.size(); from++) {
      List<SegmentRows> some = segments.subList(from, from + FAN_IN);
      IntSummaryStatistics sizes = some.stream().mapToInt(SegmentRows::size).summaryStatistics();
      if (2L * sizes.getMax() <= sizes.getSum() && some.stream().allMatch(test)) {
        return Optional.of(some);
      }
    }
    return Optional.empty();
  }
}
