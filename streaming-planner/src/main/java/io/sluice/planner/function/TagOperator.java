package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;

/**
 * Its operand, as it was in the event that a filter of an {@link EventPatternDefinition} has taken.
 * With field names it is a STRUCT of its operands, and for a repeated filter an array.
 */
public final class TagOperator extends ResolvedOperator {
  private final int filter;
  private final boolean repeated;
  private final List<String> fieldNames;

  public TagOperator(int filter, boolean repeated, List<String> fieldNames) {
    super("TAG" + List.of(filter, repeated, fieldNames));
    this.filter = filter;
    this.repeated = repeated;
    this.fieldNames = fieldNames;
  }

  public int filter() {
    return filter;
  }

  public boolean isRepeated() {
    return repeated;
  }

  public boolean isStruct() {
    return !fieldNames.isEmpty();
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    List<DataType> types =
        binding.collectOperandTypes().stream().map(SluiceTypeFactory::toSluice).toList();
    DataType one =
        isStruct()
            ? DataType.struct(
                IntStream.range(0, types.size())
                    .mapToObj(i -> new Field(fieldNames.get(i), types.get(i)))
                    .toList())
            : types.get(0);
    return SluiceTypeFactory.INSTANCE.toCalcite(repeated ? DataType.array(one) : one);
  }
}
