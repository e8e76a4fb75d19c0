package io.sluice.flink.exchange;

import io.sluice.core.operator.Operator;
import java.util.stream.IntStream;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * Makes Flink's key groups Sluice's shards. A job has as many of the one as of the other, and each
 * shard has a key that Flink puts into the key group of the same number.
 */
public final class ShardKeys {
  private static final int[] KEYS =
      IntStream.range(0, Operator.SHARDS).map(ShardKeys::find).toArray();

  private ShardKeys() {}

  public static int of(int shard) {
    return KEYS[shard];
  }

  public static int taskOf(int shard, int tasks) {
    return KeyGroupRangeAssignment.computeOperatorIndexForKeyGroup(Operator.SHARDS, tasks, shard);
  }

  public static int[] shardsOf(int task, int tasks) {
    return IntStream.range(0, Operator.SHARDS)
        .filter(shard -> taskOf(shard, tasks) == task)
        .toArray();
  }

  /** A key that Flink sends to the task. */
  public static int ofTask(int task, int tasks) {
    return of(
        KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(Operator.SHARDS, tasks, task)
            .getStartKeyGroup());
  }

  private static int find(int shard) {
    int key = 0;
    while (KeyGroupRangeAssignment.assignToKeyGroup(key, Operator.SHARDS) != shard) {
      key++;
    }
    return key;
  }
}
