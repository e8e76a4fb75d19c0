package io.sluice.planner.function;

import org.apache.calcite.rel.type.RelDataType;

/** Inside a subquery, one of the values that it reads of the row around it. */
public final class ArgumentOperator extends VaryingOperator {
  private final int binding;
  private final int index;

  public ArgumentOperator(int binding, int index, RelDataType type) {
    super("ARGUMENT#" + binding + "#" + index, call -> type);
    this.binding = binding;
    this.index = index;
  }

  public int binding() {
    return binding;
  }

  public int index() {
    return index;
  }
}
