package io.sluice.core.time;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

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
}
