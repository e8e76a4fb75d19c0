package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** A value that DEFINE or MEASURES reads from a match, which Calcite is shown as a scalar call. */
public final class MatchOperator extends VaryingOperator {
  /** What is read. */
  public sealed interface Reading {}

  /**
   * The one operand, or with none the classifier, at some row.
   *
   * @param row absent for the current row
   * @param back how many rows of the partition PREV goes back from there
   */
  public record Value(@Nullable Row row, long back) implements Reading {}

  /** One of the rows of some variables, counted from their first or their last. */
  public record Row(List<Integer> variables, boolean fromFirst, int offset, boolean isFinal) {}

  /** The operands are the arguments and the filter. */
  public record Aggregation(
      AggregateOperator function, boolean distinct, List<Integer> variables, boolean isFinal)
      implements Reading {}

  /** MATCH_NUMBER. */
  public record MatchNumber() implements Reading {}

  private final Reading reading;
  private final SqlParserPos position;

  public MatchOperator(Reading reading, SqlParserPos position) {
    super("MATCH_" + reading);
    this.reading = reading;
    this.position = position;
  }

  public Reading reading() {
    return reading;
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    List<RelDataType> operands = binding.collectOperandTypes();
    if (reading instanceof Aggregation aggregation) {
      return aggregation.function.resultType(Util.skipLast(operands), position);
    }
    if (reading instanceof MatchNumber) {
      return SluiceTypeFactory.INSTANCE.toCalcite(DataType.BIGINT);
    }
    return SluiceTypeFactory.INSTANCE.toCalcite(
        operands.isEmpty() ? DataType.STRING : SluiceTypeFactory.toSluice(operands.get(0)));
  }
}
