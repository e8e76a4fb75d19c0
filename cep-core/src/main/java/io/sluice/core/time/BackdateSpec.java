package io.sluice.core.time;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.text.Units;
import java.util.List;

/**
 * Makes rows points at the time in one of their columns, as when a joined pair is to count at the
 * time of its earlier event. The CTI is held back to match.
 *
 * @param column holds epoch milliseconds, and is never NULL
 * @param lag how far that time may lie before a row's start
 */
public record BackdateSpec(int column, long lag) implements OperatorSpec {
  @Override
  public Operator create(OperatorContext context, Receiver receiver) {
    return new SingleInputOperator(receiver) {
      @Override
      public void accept(Batch batch) {
        output.accept(batch.withStarts(((LongColumn) batch.column(column)).values()));
      }

      @Override
      public void advance(long cti) {
        output.advance(cti < Long.MIN_VALUE + lag ? Long.MIN_VALUE : cti - lag);
      }

      @Override
      public long inputCtiFor(long outputCti) {
        return outputCti > NO_DEADLINE - lag ? NO_DEADLINE : outputCti + lag;
      }
    };
  }

  @Override
  public boolean usesTime() {
    return true;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return inputs.get(0);
  }

  @Override
  public Sharding sharding() {
    return Sharding.any(column -> column);
  }

  @Override
  public String explain() {
    return "Backdate by up to " + Units.DURATION.format(lag);
  }
}
