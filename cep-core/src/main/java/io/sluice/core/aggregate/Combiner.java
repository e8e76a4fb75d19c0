package io.sluice.core.aggregate;

import io.sluice.core.batch.ColumnBuilder;

/** Makes one call's result for a group from the running values of the group's parts. */
interface Combiner {
  default void growGroups(int capacity) {}

  default void growParts(int capacity) {}

  /** Called once the part is the last of the group's list. */
  default void enter(int group, int part) {}

  /** Called while the part is still in the group's list. */
  default void leave(int group, int part) {}

  /** Called when the group's last part has left. */
  default void emptied(int group) {}

  void result(int group, ColumnBuilder target, int row);

  long bytes(int groups, int parts);
}
