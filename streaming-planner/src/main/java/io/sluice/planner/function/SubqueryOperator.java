package io.sluice.planner.function;

import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperator;

/**
 * A subquery in an expression. The operands are the values that it tests, and then what it reads of
 * the query around it, which its own algebra has as {@link ArgumentOperator}s.
 */
public final class SubqueryOperator extends VaryingOperator {
  /** What is asked of its rows. */
  public enum Use {
    SCALAR,
    EXISTS,
    ARRAY,
    /** Whether the comparison holds for one; with {@code =} that is IN. */
    SOME
  }

  /**
   * The {@code comparison} and the {@code testedCount} values belong to SOME.
   *
   * @param holdsForNan whether the comparison is one that a NaN passes: {@code <>}, or the negation
   *     of an order
   */
  public record Definition(
      int binding,
      RelNode query,
      Use use,
      SqlOperator comparison,
      boolean holdsForNan,
      int testedCount) {
    public Definition with(RelNode rows) {
      return new Definition(binding, rows, use, comparison, holdsForNan, testedCount);
    }
  }

  private final Definition definition;

  public SubqueryOperator(Definition definition, RelDataType type) {
    super("SUBQUERY#" + definition.binding, call -> type);
    this.definition = definition;
  }

  public Definition definition() {
    return definition;
  }
}
