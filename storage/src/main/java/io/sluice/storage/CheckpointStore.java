package io.sluice.storage;

import io.sluice.storage.segment.Segment;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The saved states of queries. Each owner numbers its own by generation. */
public interface CheckpointStore {
  /** The newest first. */
  List<Long> generations(long owner);

  /** Its parts; nothing if it is damaged or missing. */
  Optional<List<byte[]>> load(long owner, long generation);

  /** The segments that were saved with it, in their order. The caller closes each. */
  List<Segment> segments(long owner, long generation);

  /**
   * Writes a checkpoint, and deletes the owner's others unless they are kept. It takes references
   * of its own to the segments, which several checkpoints may share.
   */
  void save(
      long owner, long generation, List<byte[]> parts, List<Segment> segments, Set<Long> kept);

  /** Deletes the checkpoints of all other owners. */
  void retain(Set<Long> owners);

  /** Has the parts of an owner's checkpoints take no heap, until they are loaded. */
  default void moveOutOfHeap(long owner) {}
}
