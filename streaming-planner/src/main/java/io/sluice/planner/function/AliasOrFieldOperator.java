package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.planner.types.SluiceTypeFactory;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;

/**
 * A name on a schemaless stream that also has another meaning. The first operand is the field, and
 * the second is for the events that lack it.
 */
public final class AliasOrFieldOperator extends ResolvedOperator {
  public static final AliasOrFieldOperator INSTANCE = new AliasOrFieldOperator();

  private AliasOrFieldOperator() {
    super("FIELD_OR");
  }

  /** What an ANY would hold only as text keeps its type, so that it compares as it should. */
  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    DataType other = SluiceTypeFactory.toSluice(binding.getOperandType(1));
    return SluiceTypeFactory.INSTANCE.toCalcite(
        switch (other.kind()) {
          case DATETIME, DATE, TIME, BYTEA -> other;
          default -> DataType.ANY;
        });
  }
}
