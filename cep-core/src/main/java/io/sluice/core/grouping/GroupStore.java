package io.sluice.core.grouping;

import io.sluice.core.batch.Column;
import io.sluice.core.spi.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a grouping keeps the groups that are not in its heap. A group is in one place or the other.
 */
public interface GroupStore {
  /**
   * A group as it was put.
   *
   * @param key may be spelled otherwise than an equal one, as 1.0 and 1 or -0.0 and 0.0 are. The
   *     group's row must leave with the spelling that it entered with.
   */
  record Group(List<?> key, Bytes state) {}

  boolean isEmpty();

  /** Removes a group and gives it; null if it has none. It may read the disk. */
  @Nullable Group take(Column[] key, int row);

  void put(Column[] key, int row, byte[] state);

  /** Whether the group is past its retention, so that it is forgotten and takes no more events. */
  boolean hasExpired(Column[] key, int row);

  /** Tells of a group that is about to take an event. */
  void noteUse(Column[] key, int row);
}
