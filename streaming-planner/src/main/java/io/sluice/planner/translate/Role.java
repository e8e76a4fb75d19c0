package io.sluice.planner.translate;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** What a column says about time and grouping. */
enum Role {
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
  /** It is a key of the latest grouping. */
  GROUP,
  NONE;

  /** The roles of a grouping's output, whose first columns are its keys. */
  static Map<Integer, Role> groups(int keyCount) {
    Map<Integer, Role> roles = new HashMap<>();
    IntStream.range(0, keyCount).forEach(key -> roles.put(key, GROUP));
    return roles;
  }
}
