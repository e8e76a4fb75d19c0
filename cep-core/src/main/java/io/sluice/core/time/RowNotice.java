package io.sluice.core.time;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LateMark;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A row of a batch, and why it is rejected or late. */
public record RowNotice(int row, Supplier<String> explanation) {
  /** Makes the text, which in a flood is seldom wanted. Safe on any thread, at any later time. */
  public String reason() {
    return explanation.get();
  }

  /** A gate sees only that a time is missing; the reasons, by row, may tell why. */
  public static List<RowNotice> explained(List<RowNotice> rejected, Map<Integer, String> reasons) {
    if (reasons.isEmpty()) {
      return rejected;
    }
    return rejected.stream()
        .map(
            notice -> {
              String reason = reasons.get(notice.row());
              return reason == null ? notice : new RowNotice(notice.row(), () -> reason);
            })
        .toList();
  }

  /**
   * Marks the late events of a batch. One that format 1 stored does not say which CTI it met, and
   * gets none.
   *
   * @param reports gives what {@link LateMark#report} is for each
   */
  public static Batch markLate(
      Batch batch, List<RowNotice> late, Function<RowNotice, @Nullable Runnable> reports) {
    if (late.isEmpty()) {
      return batch;
    }
    @Nullable LateMark[] marks = new LateMark[batch.size()];
    for (RowNotice notice : late) {
      if (notice.explanation instanceof Lateness lateness) {
        marks[notice.row] = new LateMark(lateness.cti(), reports.apply(notice));
      }
    }
    return batch.withLate(marks);
  }
}
