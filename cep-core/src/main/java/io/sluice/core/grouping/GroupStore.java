package io.sluice.core.grouping;

import io.sluice.core.batch.Column;
import org.jspecify.annotations.Nullable;

/**
 * Where a grouping keeps the groups that are not in its heap. A group is in one place or the other.
 */
public interface GroupStore {
  boolean isEmpty();

  /** Removes a group and gives its state; null if it has none. It may read the disk. */
  byte @Nullable [] take(Column[] key, int row);

  void put(Column[] key, int row, byte[] state);

  /** Whether the group is past its retention, so that it is forgotten and takes no more events. */
  boolean hasExpired(Column[] key, int row);

  /** Tells of a group that is about to take an event. */
  void noteUse(Column[] key, int row);
}
