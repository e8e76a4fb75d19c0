package io.sluice.planner.function;

/**
 * An operator whose value depends on the row even with no operands, so Calcite must not fold it.
 */
abstract class VaryingOperator extends ResolvedOperator {
  VaryingOperator(String identity) {
    super(identity);
  }

  @Override
  public final boolean isDynamicFunction() {
    return true;
  }
}
