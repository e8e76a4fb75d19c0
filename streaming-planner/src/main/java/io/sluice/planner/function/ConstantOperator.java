package io.sluice.planner.function;

import io.sluice.planner.statement.Constant;

/** A value that has no literal in SQL, such as a bound NaN or an empty array. */
public final class ConstantOperator extends ResolvedOperator {
  private final Constant constant;

  public ConstantOperator(int parameterIndex, Constant constant) {
    this("?" + (parameterIndex + 1), constant);
  }

  /** Two constants of one query must differ in name. */
  public ConstantOperator(String name, Constant constant) {
    super(name, returning(constant.type()));
    this.constant = constant;
  }

  public Constant constant() {
    return constant;
  }
}
