package io.sluice.core.time;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.operator.StatelessSpec;
import io.sluice.core.text.Units;

/**
 * Makes rows points at the time in one of their columns, as when a joined pair is to count at the
 * time of its earlier event. The CTI is held back to match.
 *
 * @param column holds epoch milliseconds, and is never NULL
 * @param lag how far that time may lie before a row's start
 */
public record BackdateSpec(int column, long lag) implements StatelessSpec {
  @Override
  public Operator create(OperatorContext context, Receiver receiver) {
    return new SingleInputOperator(receiver) {
      @Override
      public void accept(Batch batch) {
        output.accept(
            batch
                .withStarts(((LongColumn) batch.column(column)).values())
                .withLateCtis(this::heldBack));
      }

      @Override
      public void advance(long cti) {
        output.advance(heldBack(cti));
      }

      private long heldBack(long cti) {
        return cti < Long.MIN_VALUE + lag ? Long.MIN_VALUE : cti - lag;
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
  public String explain() {
    return "Backdate by up to " + Units.DURATION.format(lag);
  }
}
