package io.sluice.core.aggregate;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.Keys;
import java.io.Serializable;
import java.util.List;

/**
 * An aggregate function applied to input columns.
 *
 * @param arguments column numbers; none for {@code COUNT(*)}
 * @param distinct whether equal arguments count once
 */
public record AggregateCall(AggregateKind kind, List<Integer> arguments, boolean distinct)
    implements Serializable {
  static final int DECIMAL_PRECISION = 38;
  private static final int AVERAGE_SCALE = 6;

  public AggregateCall {
    arguments = List.copyOf(arguments);
  }

  public static AggregateCall of(AggregateKind kind, Integer... arguments) {
    return new AggregateCall(kind, List.of(arguments), false);
  }

  public static AggregateCall distinct(AggregateKind kind, Integer... arguments) {
    return new AggregateCall(kind, List.of(arguments), true);
  }

  /** The result's type; throws if the function does not take such arguments. */
  public DataType resultType(List<Field> input) {
    return switch (kind) {
      case COUNT -> DataType.BIGINT;
      case SUM -> sumType(numericArgument(input));
      case AVG -> averageType(numericArgument(input));
      case MIN, MAX -> argumentType(input);
    };
  }

  public Field resultField(List<Field> input) {
    return new Field(explain(input), resultType(input));
  }

  /** The call as SQL spells it. */
  public String explain(List<Field> input) {
    String names = arguments.isEmpty() ? "(*)" : Keys.names(input, arguments);
    return kind + (distinct ? "(DISTINCT " + names.substring(1) : names);
  }

  DataType argumentType(List<Field> input) {
    return input.get(arguments.get(0)).type();
  }

  private DataType numericArgument(List<Field> input) {
    DataType type = argumentType(input);
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DECIMAL, ANY -> type;
      default ->
          throw new SluiceException(
              ErrorCode.INVALID_QUERY, kind + " takes numbers, not " + type + "; add a CAST");
    };
  }

  private static DataType sumType(DataType argument) {
    if (argument.kind() == TypeKind.DECIMAL) {
      return DataType.decimal(DECIMAL_PRECISION, argument.scale());
    }
    return argument.kind().isInteger() ? DataType.BIGINT : argument;
  }

  private static DataType averageType(DataType argument) {
    return argument.kind() == TypeKind.DECIMAL
        ? DataType.decimal(DECIMAL_PRECISION, Math.max(argument.scale(), AVERAGE_SCALE))
        : DataType.FLOAT;
  }
}
