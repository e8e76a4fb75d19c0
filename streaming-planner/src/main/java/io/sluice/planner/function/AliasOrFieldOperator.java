package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.planner.types.SluiceTypeFactory;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;

/**
 * A name on a schemaless stream that also has another meaning. The first operand is the field
 * {@link io.sluice.core.convert.Names#ifSent if it was sent}, the second is for the events that
 * lack it, and the third is the name.
 */
public final class AliasOrFieldOperator extends ResolvedOperator {
  public static final AliasOrFieldOperator INSTANCE = new AliasOrFieldOperator();

  private AliasOrFieldOperator() {
    super("FIELD_OR");
  }

  /** What an ANY would hold only as text or as a FLOAT keeps its type. */
  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    DataType other = SluiceTypeFactory.toSluice(binding.getOperandType(1));
    return SluiceTypeFactory.INSTANCE.toCalcite(changesAsAny(other) ? other : DataType.ANY);
  }

  private static boolean changesAsAny(DataType type) {
    return switch (type.kind()) {
      case DATETIME, DATE, TIME, BYTEA, DECIMAL -> true;
      default -> type.fields().stream().anyMatch(member -> changesAsAny(member.type()));
    };
  }
}
