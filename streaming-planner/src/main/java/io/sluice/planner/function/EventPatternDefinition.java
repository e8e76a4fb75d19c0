package io.sluice.planner.function;

import io.sluice.core.eventpattern.EventPattern;
import io.sluice.core.spi.DataType;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * An event pattern, which Calcite is shown as the WHERE of a SELECT on the cross join of its
 * streams. The operands are one condition for each filter, and then the keys of each
 * EVERY-DISTINCT.
 */
public final class EventPatternDefinition extends ResolvedOperator {
  /**
   * All of the pattern that is no expression.
   *
   * @param names those of the filters, for messages
   * @param streams for each filter, the place of its stream in the join
   * @param keyOwners for each key, the number of its EVERY-DISTINCT
   */
  public record Shape(
      EventPattern pattern, List<String> names, List<Integer> streams, List<Integer> keyOwners) {}

  private final Shape shape;
  private final SqlParserPos position;

  /** The id tells apart the patterns of one query. */
  public EventPatternDefinition(int id, Shape shape, SqlParserPos position) {
    super("EVENT_PATTERN#" + id);
    this.shape = shape;
    this.position = position;
  }

  public Shape shape() {
    return shape;
  }

  public SqlParserPos position() {
    return position;
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    for (int filter = 0; filter < shape.names.size(); filter++) {
      RelDataType type = binding.getOperandType(filter);
      if (!SqlTypeUtil.isBoolean(type)) {
        throw SqlText.invalid(
            position,
            "the filter of %s must be of type BOOLEAN, but is %s"
                .formatted(shape.names.get(filter), SluiceTypeFactory.toSluice(type)));
      }
    }
    return SluiceTypeFactory.INSTANCE.toCalcite(DataType.BOOLEAN);
  }
}
