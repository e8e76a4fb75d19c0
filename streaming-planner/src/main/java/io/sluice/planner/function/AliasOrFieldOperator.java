package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.function.Predicate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;

/**
 * A name on a schemaless stream that also has another meaning. The first operand is the field
 * {@link io.sluice.core.convert.Names#ifSent if it was sent}, the second is for the events that
 * lack it, and the third is the name.
 */
public final class AliasOrFieldOperator extends ResolvedOperator {
  /** A FLOAT tells all decimals of so many digits apart. */
  private static final int FLOAT_DIGITS = 15;

  /** What an ANY would hold only as text or as a FLOAT keeps its type, which the field must fit. */
  public static final AliasOrFieldOperator TYPED =
      new AliasOrFieldOperator("FIELD_OR", AliasOrFieldOperator::changesAsAny);

  /** The same, but a short DECIMAL is taken for a number like any other. */
  public static final AliasOrFieldOperator NUMBER =
      new AliasOrFieldOperator(
          "FIELD_OR_NUMBER",
          type ->
              type.kind() == TypeKind.DECIMAL
                  ? type.precision() > FLOAT_DIGITS
                  : changesAsAny(type));

  /** The field may have any value. */
  public static final AliasOrFieldOperator UNTYPED =
      new AliasOrFieldOperator("FIELD_OR_ANY", type -> false);

  private final Predicate<DataType> keepsType;

  private AliasOrFieldOperator(String identity, Predicate<DataType> keepsType) {
    super(identity);
    this.keepsType = keepsType;
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    DataType other = SluiceTypeFactory.toSluice(binding.getOperandType(1));
    return SluiceTypeFactory.INSTANCE.toCalcite(keepsType.test(other) ? other : DataType.ANY);
  }

  private static boolean changesAsAny(DataType type) {
    return switch (type.kind()) {
      case DATETIME, DATE, TIME, BYTEA, DECIMAL -> true;
      default -> type.fields().stream().anyMatch(member -> changesAsAny(member.type()));
    };
  }
}
