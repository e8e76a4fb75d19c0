package io.sluice.flink.format1;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.flink.task.ShardUpgrade;
import io.sluice.planner.format1.Format1Operators;
import io.sluice.planner.plan.Stage;

/** Converts a stage's shards: the CTI of each input and, unless all have ended, the operators. */
public record Format1Shards(Stage stage, int inputs) implements ShardUpgrade {
  @Override
  public String stateName() {
    return "shard-1";
  }

  @Override
  public byte[] convert(int shard, byte[] saved) {
    try {
      StateReader in = new StateReader(saved);
      StateWriter out = new StateWriter();
      out.writeLongs(in.readLongs(inputs), inputs);
      if (!in.isAtEnd()) {
        out.writeBytes(Format1Operators.convert(stage.root(), shard, in.readBytes()));
      }
      return out.toBytes();
    } catch (RuntimeException e) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "The savepoint is one of another query, with other operators",
          e);
    }
  }
}
