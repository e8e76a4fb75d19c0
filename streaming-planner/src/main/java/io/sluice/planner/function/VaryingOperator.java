package io.sluice.planner.function;

import org.apache.calcite.sql.type.SqlReturnTypeInference;

/**
 * An operator whose value depends on the row even with no operands, so Calcite must not fold it.
 */
abstract class VaryingOperator extends ResolvedOperator {
  VaryingOperator(String identity) {
    super(identity);
  }

  VaryingOperator(String identity, SqlReturnTypeInference type) {
    super(identity, type);
  }

  @Override
  public final boolean isDynamicFunction() {
    return true;
  }
}
