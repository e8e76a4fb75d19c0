package io.sluice.core.operator;

/** State that outlasts a restart. {@link OperatorSpec#describe} says what it is. */
public interface Stateful {
  /** The state of one shard. Called between batches; it changes nothing. */
  byte[] snapshot(int shard);

  /**
   * Takes over a snapshot. Called on a new operator, at most once for each shard.
   *
   * @param version that of the descriptor under which it was saved, which may be an earlier one
   */
  void restore(int shard, int version, byte[] saved);
}
