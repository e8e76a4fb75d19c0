package io.sluice.planner.statement;

import io.sluice.core.operator.ChangeSelectionSpec;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * A parsed query. Planning works on a copy of the tree, so it can be planned many times.
 *
 * @param mode which changes it gives, if any of its SELECTs says so, and thereby is continuous
 */
public record QuerySyntax(
    SqlNode tree, String text, @Nullable ChangeSelectionSpec mode, int parameterCount) {
  public boolean continuous() {
    return mode != null;
  }

  public ChangeSelectionSpec changes() {
    return mode == null || (mode == ChangeSelectionSpec.IRSTREAM && InnerChanges.areNamedIn(tree))
        ? ChangeSelectionSpec.ISTREAM
        : mode;
  }

  /** A keyword holds for the whole statement, so that a tool can wrap the query in another. */
  public static ChangeSelectionSpec combine(
      @Nullable ChangeSelectionSpec earlier, ChangeSelectionSpec later, SqlParserPos position) {
    if (earlier == null || earlier == ChangeSelectionSpec.ISTREAM) {
      return later;
    }
    if (later != earlier && later != ChangeSelectionSpec.ISTREAM) {
      throw SqlText.syntaxError(position, "a query can say either RSTREAM or IRSTREAM, not both");
    }
    return earlier;
  }
}
