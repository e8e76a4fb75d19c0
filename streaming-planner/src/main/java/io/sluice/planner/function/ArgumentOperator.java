package io.sluice.planner.function;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;

/** Inside a subquery, one of the values that it reads of the row around it. */
public final class ArgumentOperator extends VaryingOperator {
  private final int binding;
  private final int index;
  private final RelDataType type;

  public ArgumentOperator(int binding, int index, RelDataType type) {
    super("ARGUMENT#" + binding + "#" + index);
    this.binding = binding;
    this.index = index;
    this.type = type;
  }

  public int binding() {
    return binding;
  }

  public int index() {
    return index;
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding call) {
    return type;
  }
}
