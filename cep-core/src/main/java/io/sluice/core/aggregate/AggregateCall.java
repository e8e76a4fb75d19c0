package io.sluice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.RemovableAggregate;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.spi.UserAggregate;
import io.sluice.core.state.Keys;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate function applied to input columns.
 *
 * @param arguments column numbers; none for {@code COUNT(*)}
 * @param distinct whether equal arguments count once
 * @param user the function where {@code kind} is {@link AggregateKind#USER}
 */
public record AggregateCall(
    AggregateKind kind, List<Integer> arguments, boolean distinct, @Nullable UserAggregate<?> user)
    implements Serializable {
  private static final int DECIMAL_PRECISION = 38;
  private static final int AVERAGE_SCALE = 6;

  public AggregateCall {
    arguments = List.copyOf(arguments);
  }

  public AggregateCall(AggregateKind kind, List<Integer> arguments, boolean distinct) {
    this(kind, arguments, distinct, null);
  }

  public static AggregateCall of(AggregateKind kind, Integer... arguments) {
    return new AggregateCall(kind, List.of(arguments), false);
  }

  /** The result's type; throws if the function does not take such arguments. */
  public DataType resultType(List<Field> input) {
    return switch (kind) {
      case COUNT -> DataType.BIGINT;
      case SUM -> sumType(numericArgument(input));
      case AVG -> averageType(numericArgument(input));
      case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> {
        numericArgument(input);
        yield DataType.FLOAT;
      }
      case MIN, MAX, FIRST_VALUE, LAST_VALUE, FIRST_NON_NULL, LAST_NON_NULL -> argumentType(input);
      case COLLECT -> DataType.array(argumentType(input));
      case USER -> requireNonNull(user).resultType(argumentTypes(input));
    };
  }

  public Field resultField(List<Field> input) {
    return new Field(explain(input), resultType(input));
  }

  /** Whether the order of its events matters. */
  public boolean dependsOnOrder() {
    return switch (kind) {
      case FIRST_VALUE, LAST_VALUE, FIRST_NON_NULL, LAST_NON_NULL, COLLECT -> true;
      case USER -> requireNonNull(user).dependsOnOrder();
      default -> false;
    };
  }

  /** For a {@link StateDescriptor}. A plug-in's abilities decide what is kept of its events. */
  public List<?> describe(List<ColumnLineage> input) {
    return List.of(
        user == null
            ? kind
            : List.of(user.name(), user instanceof RemovableAggregate, user.dependsOnOrder()),
        distinct,
        arguments.stream().map(input::get).toList());
  }

  public static List<?> describe(List<AggregateCall> calls, Lineage rows) {
    return calls.stream().map(call -> call.describe(rows.columns())).toList();
  }

  /** The call as SQL spells it. */
  public String explain(List<Field> input) {
    String names = arguments.isEmpty() ? "(*)" : Keys.names(input, arguments);
    return (user == null ? kind.name() : user.name())
        + (distinct ? "(DISTINCT " + names.substring(1) : names);
  }

  public static String explain(List<AggregateCall> calls, List<Field> input) {
    return calls.stream().map(call -> call.explain(input)).collect(Collectors.joining(", "));
  }

  DataType argumentType(List<Field> input) {
    return input.get(arguments.get(0)).type();
  }

  List<DataType> argumentTypes(List<Field> input) {
    return Keys.fields(input, arguments).stream().map(Field::type).toList();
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
