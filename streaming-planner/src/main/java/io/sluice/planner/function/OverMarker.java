package io.sluice.planner.function;

import io.sluice.core.over.OverFrame;
import io.sluice.core.ranking.Ranking;
import io.sluice.core.spi.DataType;
import io.sluice.planner.over.WindowFrame;
import io.sluice.planner.over.WindowFunction;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * A function with OVER, which Calcite is shown as a scalar call: its own handling would need a
 * TIMESTAMP to order by, and splits an average into sums. The operands are the arguments, the
 * filter, the partition and the order.
 */
public final class OverMarker extends ResolvedOperator {
  /** What is computed. */
  public sealed interface Computation {}

  /**
   * An aggregate; with no frame, over SQL's default one. A RANGE may be written {@code inNumbers}.
   */
  public record Aggregation(
      AggregateOperator function, boolean distinct, @Nullable OverFrame frame, boolean inNumbers)
      implements Computation {}

  /** LAG, of a value and perhaps a default; with a negative offset, LEAD. */
  public record Lag(long offset, boolean ignoreNulls) implements Computation {}

  /** ROW_NUMBER and its kin. */
  public record Rank(Ranking.Kind function) implements Computation {}

  /** An aggregate in a plain SELECT. A RANGE may be written {@code inNumbers}. */
  public record Framed(
      AggregateOperator function, boolean distinct, WindowFrame frame, boolean inNumbers)
      implements Computation {}

  /** NTH_VALUE. */
  public record Nth(long position, boolean ignoreNulls, WindowFrame frame) implements Computation {}

  /** ROW_NUMBER, NTILE and their kin in a plain SELECT. */
  public record Placing(WindowFunction.Place function) implements Computation {}

  /** How one operand of the order sorts. */
  public record Direction(boolean descending, boolean nullsFirst) {}

  private final Computation computation;
  private final int argumentCount;
  private final List<Direction> directions;
  private final boolean beforeWhere;
  private final SqlParserPos position;

  /** eKuiper's analytic functions see the rows {@code beforeWhere} has filtered them. */
  public OverMarker(
      Computation computation,
      int argumentCount,
      List<Direction> directions,
      boolean beforeWhere,
      SqlParserPos position) {
    super("OVER" + List.of(computation, argumentCount, directions, beforeWhere));
    this.computation = computation;
    this.argumentCount = argumentCount;
    this.directions = List.copyOf(directions);
    this.beforeWhere = beforeWhere;
    this.position = position;
  }

  public Computation computation() {
    return computation;
  }

  public List<Direction> directions() {
    return directions;
  }

  public boolean isBeforeWhere() {
    return beforeWhere;
  }

  public SqlParserPos position() {
    return position;
  }

  public <T> List<T> arguments(List<T> operands) {
    return operands.subList(0, argumentCount);
  }

  /** TRUE if the call has no FILTER. */
  public <T> T filter(List<T> operands) {
    return operands.get(argumentCount);
  }

  public <T> List<T> partition(List<T> operands) {
    return operands.subList(argumentCount + 1, operands.size() - directions.size());
  }

  public <T> List<T> order(List<T> operands) {
    return operands.subList(operands.size() - directions.size(), operands.size());
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    List<RelDataType> arguments = arguments(binding.collectOperandTypes());
    if (computation instanceof Aggregation aggregation) {
      return aggregation.function().resultType(arguments, position);
    }
    if (computation instanceof Framed framed) {
      return framed.function().resultType(arguments, position);
    }
    if (computation instanceof Placing placing) {
      return SluiceTypeFactory.INSTANCE.toCalcite(placing.function().type());
    }
    if (computation instanceof Rank) {
      return SluiceTypeFactory.INSTANCE.toCalcite(DataType.BIGINT);
    }
    RelDataType common = SluiceTypeFactory.INSTANCE.leastRestrictive(arguments);
    if (common == null) {
      throw SqlText.invalid(position, "the default of LAG or LEAD must have the type of its value");
    }
    return SluiceTypeFactory.INSTANCE.toCalcite(SluiceTypeFactory.toSluice(common));
  }
}
