package io.sluice.flink.task;

import java.io.Serializable;

/** Converts the shards of a stage that an earlier release saved, under a state name of its own. */
public interface ShardUpgrade extends Serializable {
  String stateName();

  byte[] convert(int shard, byte[] saved);
}
