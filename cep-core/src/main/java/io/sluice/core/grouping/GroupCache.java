package io.sluice.core.grouping;

/**
 * A grouping that can keep just its busy groups in the heap. Its snapshots then have only those,
 * and its host saves the store beside them. Called between batches.
 */
public interface GroupCache {
  GroupAggregateSpec spec();

  /** Called once, before any input, if the spec {@link GroupAggregateSpec#canEvict can evict}. */
  void evictTo(GroupStore store);

  /** Evicts the least recently used groups if the heap holds more than this. */
  void shrinkTo(long bytes);

  /**
   * Evicts the groups that have had no event since the last call, if the heap holds more than this.
   */
  void evictIdle(long bytes);

  /** Says that more groups have expired. Their heap is freed in time. */
  void expire();
}
