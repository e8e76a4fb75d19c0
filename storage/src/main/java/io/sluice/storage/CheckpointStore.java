package io.sluice.storage;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The saved states of queries. Each owner numbers its own by generation. */
public interface CheckpointStore {
  /** The newest first. */
  List<Long> generations(long owner);

  /** Its parts; nothing if it is damaged or missing. */
  Optional<List<byte[]>> load(long owner, long generation);

  /** Writes a checkpoint, and deletes the owner's others unless they are kept. */
  void save(long owner, long generation, List<byte[]> parts, Set<Long> kept);

  /** Deletes the checkpoints of all other owners. */
  void retain(Set<Long> owners);
}
