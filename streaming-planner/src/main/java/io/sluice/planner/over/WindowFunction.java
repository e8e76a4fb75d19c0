package io.sluice.planner.over;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One function with OVER in a plain SELECT. */
public sealed interface WindowFunction extends Serializable {
  Field resultField(List<Field> input);

  /** An aggregate of the frame. */
  record Aggregate(AggregateCall call, WindowFrame frame) implements WindowFunction {
    @Override
    public Field resultField(List<Field> input) {
      return call.resultField(input);
    }
  }

  /** LAG, or with a negative offset LEAD. Where there is no such row, a column's value or NULL. */
  record Lag(int column, long offset, @Nullable Integer otherwise, boolean ignoreNulls)
      implements WindowFunction {
    @Override
    public Field resultField(List<Field> input) {
      Field value = input.get(column);
      return new Field((offset < 0 ? "LEAD(" : "LAG(") + value.name() + ")", value.type());
    }
  }

  /** NTH_VALUE, counted from 1. */
  record Nth(int column, long position, boolean ignoreNulls, WindowFrame frame)
      implements WindowFunction {
    @Override
    public Field resultField(List<Field> input) {
      return new Field("NTH_VALUE(" + input.get(column).name() + ")", input.get(column).type());
    }
  }

  /** A function of the row's place alone. Only NTILE has {@code tiles}. */
  record Place(Kind kind, long tiles) implements WindowFunction {
    /** By their names in SQL. */
    public enum Kind {
      ROW_NUMBER,
      RANK,
      DENSE_RANK,
      PERCENT_RANK,
      CUME_DIST,
      NTILE
    }

    public DataType type() {
      return kind == Kind.PERCENT_RANK || kind == Kind.CUME_DIST ? DataType.FLOAT : DataType.BIGINT;
    }

    @Override
    public Field resultField(List<Field> input) {
      return new Field(kind.name(), type());
    }
  }
}
