package io.sluice.core.operator;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Skips {@code offset} rows, gives the next {@code count}, and ends without waiting for more.
 *
 * @param asked whether the user asked for it, and not the planner
 */
public record LimitSpec(long offset, long count, boolean asked) implements OperatorSpec {
  public static final LimitSpec ALL_BUT_THE_FIRST = new LimitSpec(1, Long.MAX_VALUE, false);

  public LimitSpec(long offset, long count) {
    this(offset, count, true);
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new Limit(this, output);
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return StateDescriptor.of("limit", 1, inputs)
        .with("bounds", offset, count)
        .passing(inputs.get(0).columns());
  }

  @Override
  public String explain() {
    return "Limit "
        + (count == Long.MAX_VALUE ? "all" : count)
        + (offset == 0 ? "" : " after " + offset);
  }

  private static final class Limit extends SingleInputOperator implements Stateful {
    private long toSkip;
    private long toGive;

    Limit(LimitSpec spec, Receiver output) {
      super(output);
      toSkip = spec.offset;
      toGive = spec.count;
    }

    @Override
    public void accept(Batch batch) {
      int from = (int) Math.min(toSkip, batch.size());
      int given = (int) Math.min(toGive, batch.size() - from);
      toSkip -= from;
      toGive -= given;
      if (given > 0) {
        output.accept(batch.select(RowArrays.range(from, from + given), given));
        if (toGive == 0) {
          output.finish();
        }
      }
    }

    @Override
    public void advance(long cti) {
      if (toGive > 0) {
        output.advance(cti);
      }
    }

    @Override
    public void finish() {
      if (toGive > 0) {
        output.finish();
      }
    }

    @Override
    public byte[] snapshot(int shard) {
      return shard == 0
          ? ByteBuffer.allocate(2 * Long.BYTES).putLong(toSkip).putLong(toGive).array()
          : new byte[0];
    }

    @Override
    public void restore(int shard, int version, byte[] state) {
      if (shard == 0) {
        ByteBuffer counts = ByteBuffer.wrap(state);
        toSkip = counts.getLong();
        toGive = counts.getLong();
      }
    }
  }
}
