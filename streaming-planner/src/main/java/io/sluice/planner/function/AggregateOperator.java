package io.sluice.planner.function;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.UserAggregate;
import io.sluice.core.window.Fill;
import io.sluice.core.window.SeriesFunction;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Optionality;
import org.jspecify.annotations.Nullable;

/** An aggregate function. The core, which computes it, also says what type it has. */
public final class AggregateOperator extends SqlAggFunction {
  /** Stands around a column that is neither grouped nor aggregated, where that has a meaning. */
  public static final AggregateOperator UNGROUPED =
      new AggregateOperator("UNGROUPED", AggregateKind.FIRST_VALUE, null);

  public static final AggregateOperator COUNT = of(AggregateKind.COUNT);

  private final AggregateKind function;
  private final @Nullable UserAggregate<?> user;

  private final @Nullable SeriesFunction series;
  private final Fill fill;

  private AggregateOperator(String name, AggregateKind function, @Nullable UserAggregate<?> user) {
    this(name, function, user, null, Fill.NONE);
  }

  private AggregateOperator(
      String name,
      AggregateKind function,
      @Nullable UserAggregate<?> user,
      @Nullable SeriesFunction series,
      Fill fill) {
    super(
        name,
        null,
        SqlKind.OTHER_FUNCTION,
        null,
        null,
        OperandTypes.VARIADIC,
        SqlFunctionCategory.SYSTEM,
        false,
        false,
        Optionality.FORBIDDEN);
    this.function = function;
    this.user = user;
    this.series = series;
    this.fill = fill;
  }

  public static AggregateOperator of(AggregateKind function) {
    return new AggregateOperator(function.name(), function, null);
  }

  public static AggregateOperator of(UserAggregate<?> user) {
    return new AggregateOperator(user.name(), AggregateKind.USER, user);
  }

  /** The window sums up its values, and an operator after that completes it. */
  public static AggregateOperator of(SeriesFunction series) {
    return new AggregateOperator(series.name(), AggregateKind.COLLECT, null, series, Fill.NONE);
  }

  /**
   * Stands for a grouping's FILL, as a condition of HAVING that is always true. Its argument is the
   * constant.
   */
  public static AggregateOperator of(Fill fill) {
    return new AggregateOperator("FILL#" + fill, AggregateKind.COUNT, null, null, fill);
  }

  public @Nullable SeriesFunction series() {
    return series;
  }

  public Fill fill() {
    return fill;
  }

  /** Whether it follows a key from one window to the next, and so has no {@link #call}. */
  public boolean spansWindows() {
    return series != null || fill != Fill.NONE;
  }

  /** The error for one that {@link #spansWindows}, in a place that has none. */
  public SluiceException needsWindows() {
    return new SluiceException(
        ErrorCode.UNSUPPORTED_QUERY,
        (series == null ? "FILL" : series.name())
            + " needs a GROUP BY of the window_start and window_end of a TUMBLE, HOP or CUMULATE,"
            + " and of keys that do not read those");
  }

  public AggregateKind function() {
    return function;
  }

  public boolean is(UserAggregate<?> other) {
    return other.equals(user);
  }

  /** This function under IGNORE NULLS, which the others do in any case. */
  public AggregateOperator ignoringNulls() {
    return switch (function) {
      case FIRST_VALUE -> of(AggregateKind.FIRST_NON_NULL);
      case LAST_VALUE -> of(AggregateKind.LAST_NON_NULL);
      default -> this;
    };
  }

  public AggregateCall call(List<Integer> arguments, boolean distinct) {
    if (spansWindows()) {
      throw needsWindows();
    }
    return new AggregateCall(function, arguments, distinct, user);
  }

  @Override
  public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    return ResolvedOperator.typeOf(validator, scope, call);
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    return resultType(
        binding.collectOperandTypes(),
        binding instanceof SqlCallBinding call
            ? call.getCall().getParserPosition()
            : SqlParserPos.ZERO);
  }

  RelDataType resultType(List<RelDataType> arguments, SqlParserPos position) {
    if (fill != Fill.NONE) {
      return SluiceTypeFactory.INSTANCE.toCalcite(DataType.BOOLEAN);
    }
    if (user == null
        && arguments.size() != 1
        && !(arguments.isEmpty() && function == AggregateKind.COUNT)) {
      throw SqlText.invalid(position, getName() + " takes one argument");
    }
    List<Field> input =
        arguments.stream().map(type -> new Field("", SluiceTypeFactory.toSluice(type))).toList();
    try {
      return SluiceTypeFactory.INSTANCE.toCalcite(
          series != null
              ? series.resultType(input.get(0).type())
              : call(IntStream.range(0, input.size()).boxed().toList(), false).resultType(input));
    } catch (SluiceException e) {
      throw SqlText.invalid(position, e.getMessage());
    }
  }
}
