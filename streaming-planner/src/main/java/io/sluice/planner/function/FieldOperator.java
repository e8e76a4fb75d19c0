package io.sluice.planner.function;

import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;

/** {@code value.name}, on a STRUCT or on an ANY value. */
public final class FieldOperator extends ResolvedOperator {
  private final String field;
  private final SqlParserPos position;

  public FieldOperator(String field, SqlParserPos position) {
    super("." + field);
    this.field = field;
    this.position = position;
  }

  public String field() {
    return field;
  }

  /** The field that this reads of a STRUCT. */
  public RelDataTypeField in(RelDataType struct) {
    RelDataTypeField found = struct.isStruct() ? struct.getField(field, false, false) : null;
    if (found == null) {
      throw SqlText.invalid(
          position, SluiceTypeFactory.toSluice(struct) + " has no field '" + field + "'");
    }
    return found;
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    RelDataType container = binding.getOperandType(0);
    RelDataType type = SluiceTypeFactory.isAny(container) ? container : in(container).getType();
    return binding.getTypeFactory().enforceTypeWithNullability(type, true);
  }
}
