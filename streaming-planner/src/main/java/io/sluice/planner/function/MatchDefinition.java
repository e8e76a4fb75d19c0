package io.sluice.planner.function;

import io.sluice.core.pattern.Automaton;
import io.sluice.core.pattern.Skip;
import io.sluice.core.spi.DataType;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * A MATCH_RECOGNIZE, which Calcite is shown as the WHERE of a SELECT that lists the measures. The
 * operands are the time, the partition, and one condition for each variable.
 */
public final class MatchDefinition extends ResolvedOperator {
  /** All of the clause that is no expression. */
  public record Shape(
      Automaton automaton,
      List<String> variables,
      Skip skip,
      long within,
      boolean allRows,
      boolean showsTimeouts) {}

  private final Shape shape;
  private final SqlParserPos position;

  /** The id tells apart the patterns of one query. */
  public MatchDefinition(int id, Shape shape, SqlParserPos position) {
    super("MATCH#" + id);
    this.shape = shape;
    this.position = position;
  }

  public Shape shape() {
    return shape;
  }

  public SqlParserPos position() {
    return position;
  }

  public <T> List<T> partition(List<T> operands) {
    return operands.subList(1, operands.size() - shape.variables.size());
  }

  /** TRUE for a variable that is not defined. */
  public <T> List<T> conditions(List<T> operands) {
    return operands.subList(operands.size() - shape.variables.size(), operands.size());
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    List<RelDataType> types = conditions(binding.collectOperandTypes());
    for (int variable = 0; variable < types.size(); variable++) {
      if (!SqlTypeUtil.isBoolean(types.get(variable))) {
        throw SqlText.invalid(
            position,
            "the definition of %s must be of type BOOLEAN, but is %s"
                .formatted(
                    shape.variables.get(variable),
                    SluiceTypeFactory.toSluice(types.get(variable))));
      }
    }
    return SluiceTypeFactory.INSTANCE.toCalcite(DataType.BOOLEAN);
  }
}
