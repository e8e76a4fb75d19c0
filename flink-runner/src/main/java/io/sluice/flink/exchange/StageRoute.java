package io.sluice.flink.exchange;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.util.OutputTag;

/**
 * Where the rows of a stage go.
 *
 * @param operator the name of the operator that takes them
 * @param tasks how many that one has
 * @param key the columns whose shard says which task gets a row. With none, each task that sends
 *     keeps to one that receives.
 */
public record StageRoute(String operator, int port, int tasks, List<Integer> key)
    implements Serializable {
  public OutputTag<Tuple2<Integer, byte[]>> tag() {
    return tag(operator);
  }

  public static OutputTag<Tuple2<Integer, byte[]>> tag(String operator) {
    return new OutputTag<>("to " + operator, Parcel.TYPE);
  }
}
