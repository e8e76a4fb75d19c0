package io.sluice.planner.statistic;

import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.UserAggregate;
import io.sluice.planner.runtime.DynamicValues;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * eKuiper's {@code acc_sum(value, begin, reset)} and its kin. A run starts at a row where begin
 * holds, and the row where reset holds is its last. The value comes as an array of one, since a row
 * with a NULL can still begin or reset.
 */
public enum Accumulation implements UserAggregate<Accumulation.Span> {
  ACC_SUM,
  ACC_AVG,
  ACC_COUNT,
  ACC_MIN,
  ACC_MAX;

  /**
   * The run that the last of some rows is in.
   *
   * @param open whether the next row joins it
   * @param continued whether it includes the run before these rows
   */
  private record Run(long count, double value, boolean open, boolean continued) {
    static final int BYTES = Long.BYTES + Double.BYTES + 2;

    static Run read(ByteBuffer bytes) {
      return new Run(bytes.getLong(), bytes.getDouble(), bytes.get() != 0, bytes.get() != 0);
    }

    ByteBuffer write(ByteBuffer bytes) {
      return bytes
          .putLong(count)
          .putDouble(value)
          .put((byte) (open ? 1 : 0))
          .put((byte) (continued ? 1 : 0));
    }
  }

  /** What one or more rows come to after a closed run and after an open one, so that they merge. */
  public static final class Span {
    private static final Span NONE =
        new Span(new Run(0, 0, false, false), new Run(0, 0, true, true));

    private final Run afterClosed;
    private final Run afterOpen;

    private Span(Run afterClosed, Run afterOpen) {
      this.afterClosed = afterClosed;
      this.afterOpen = afterOpen;
    }
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    DataType value = argumentTypes.get(0).element();
    if (this != ACC_COUNT && !DynamicValues.mayBeNumber(value)) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY, name() + " takes a number, and this is " + value);
    }
    return this == ACC_COUNT ? DataType.BIGINT : DataType.FLOAT;
  }

  @Override
  public Span start(List<DataType> argumentTypes) {
    return Span.NONE;
  }

  @Override
  public Span add(Span state, List<Object> arguments) {
    Object given = ((List<?>) arguments.get(0)).get(0);
    long count = given == null ? 0 : 1;
    double value = given instanceof Number number ? number.doubleValue() : 0;
    boolean open = !(Boolean) arguments.get(2);
    Run begun =
        (Boolean) arguments.get(1) ? new Run(count, value, open, false) : Span.NONE.afterClosed;
    return merge(state, new Span(begun, new Run(count, value, open, true)));
  }

  @Override
  public Span merge(Span state, Span later) {
    return new Span(followed(state.afterClosed, later), followed(state.afterOpen, later));
  }

  private Run followed(Run run, Span later) {
    Run next = run.open ? later.afterOpen : later.afterClosed;
    if (!next.continued) {
      return next;
    }
    double value =
        run.count == 0 ? next.value : next.count == 0 ? run.value : combined(run.value, next.value);
    return new Run(run.count + next.count, value, next.open, run.continued);
  }

  private double combined(double earlier, double later) {
    return switch (this) {
      case ACC_MIN -> Values.compareDoubles(earlier, later) <= 0 ? earlier : later;
      case ACC_MAX -> Values.compareDoubles(earlier, later) >= 0 ? earlier : later;
      default -> earlier + later;
    };
  }

  @Override
  public Object result(Span state) {
    Run run = state.afterClosed;
    return switch (this) {
      case ACC_COUNT -> (Object) run.count;
      case ACC_AVG -> (Object) (run.value / Math.max(1, run.count));
      default -> (Object) run.value;
    };
  }

  @Override
  public byte[] toBytes(Span state) {
    return state
        .afterOpen
        .write(state.afterClosed.write(ByteBuffer.allocate(2 * Run.BYTES)))
        .array();
  }

  @Override
  public Span fromBytes(byte[] bytes) {
    ByteBuffer saved = ByteBuffer.wrap(bytes);
    return new Span(Run.read(saved), Run.read(saved));
  }

  @Override
  public boolean dependsOnOrder() {
    return true;
  }

  @Override
  public long estimateBytes(Span state) {
    return 96;
  }
}
