package io.sluice.planner.translate;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** What a column says about time and grouping. */
enum ColumnRole {
  /** It holds the event's start. */
  TIME,
  /**
   * It holds the time of one of two events that an interval join has paired, or NULL for padding.
   */
  EARLIER_TIME,
  /** It is NULL in a start edge and set in the end edge. */
  EDGE_END,
  WINDOW_START,
  WINDOW_END,
  /** The bounds of a side that an outer join may have padded. */
  START_OR_NULL,
  END_OR_NULL,
  /** It is a key of the latest grouping. */
  GROUP,
  NONE;

  /** The role of the column in a join that may pad its side. */
  ColumnRole padded() {
    return switch (this) {
      case WINDOW_START -> START_OR_NULL;
      case WINDOW_END -> END_OR_NULL;
      case EARLIER_TIME, START_OR_NULL, END_OR_NULL -> this;
      default -> NONE;
    };
  }

  /** The role of the column where it is not NULL. */
  ColumnRole unlessNull() {
    return this == START_OR_NULL ? WINDOW_START : this == END_OR_NULL ? WINDOW_END : this;
  }

  /** The roles of a grouping's output, whose first columns are its keys. */
  static Map<Integer, ColumnRole> groups(int keyCount) {
    Map<Integer, ColumnRole> roles = new HashMap<>();
    IntStream.range(0, keyCount).forEach(key -> roles.put(key, GROUP));
    return roles;
  }
}
