package io.sluice.planner.statement;

import io.sluice.core.operator.ChangeSelectionSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Finds the SELECTs that say IRSTREAM, and whether the query around one reads its {@code _op}. */
public final class InnerChanges {
  private InnerChanges() {}

  /** The parser notes IRSTREAM, and no other such word, as Calcite's keyword STREAM. */
  public static boolean isKeyword(SqlNode keyword) {
    return ((SqlLiteral) keyword).getValue() == SqlSelectKeyword.STREAM;
  }

  public static boolean areGivenBy(SqlNode query) {
    return query instanceof SqlSelect select
        && select.<SqlNodeList>operand(0).stream().anyMatch(InnerChanges::isKeyword);
  }

  /** If so, {@code _op} is a column of that SELECT, and is not added to the whole result. */
  public static boolean areNamedIn(@Nullable SqlNode node) {
    if (node instanceof SqlIdentifier name) {
      return Util.last(name.names).equalsIgnoreCase(ChangeSelectionSpec.OPERATION.name());
    }
    if (node instanceof SqlCall call) {
      return !areGivenBy(call) && call.getOperandList().stream().anyMatch(InnerChanges::areNamedIn);
    }
    return node instanceof SqlNodeList list && list.stream().anyMatch(InnerChanges::areNamedIn);
  }
}
