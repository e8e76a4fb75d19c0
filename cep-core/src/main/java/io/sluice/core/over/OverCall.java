package io.sluice.core.over;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.layout.Lineage;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.io.Serializable;
import java.util.List;

/** One column that an {@link OverSpec} adds. */
public sealed interface OverCall extends Serializable {
  /** The column, named as SQL spells the call. */
  Field resultField(List<Field> input);

  /** For the description of saved state. */
  List<?> describe(Lineage rows);

  /**
   * An aggregate over a frame. Over all preceding rows, {@code COUNT(*)} is ROW_NUMBER and {@link
   * AggregateKind#LAST_NON_NULL} is {@code latest}.
   */
  record Aggregate(AggregateCall call, OverFrame frame) implements OverCall {
    @Override
    public Field resultField(List<Field> input) {
      return new Field(call.explain(input) + " " + frame.explain(), call.resultType(input));
    }

    @Override
    public List<?> describe(Lineage rows) {
      return List.of(call.describe(rows.columns()), frame.range(), frame.from(), frame.to());
    }
  }

  /**
   * The value of {@code column} that many rows before, in the column's type.
   *
   * @param offset 0 for the current row
   * @param defaultColumn a column of the same type, read in the current row when there is no such
   *     earlier one; or {@link #NO_DEFAULT} for NULL
   * @param ignoreNulls whether only earlier rows with a value are counted
   */
  record Lag(int column, long offset, int defaultColumn, boolean ignoreNulls) implements OverCall {
    public static final int NO_DEFAULT = -1;

    public Lag {
      if (offset < 0) {
        throw new SluiceException(
            ErrorCode.UNSUPPORTED_QUERY,
            "LAG on a stream cannot look ahead, so its offset cannot be " + offset);
      }
    }

    @Override
    public Field resultField(List<Field> input) {
      Field field = input.get(column);
      return new Field("LAG(" + field.name() + ", " + offset + ")", field.type());
    }

    @Override
    public List<?> describe(Lineage rows) {
      return List.of("lag", column, offset, defaultColumn, ignoreNulls);
    }
  }
}
