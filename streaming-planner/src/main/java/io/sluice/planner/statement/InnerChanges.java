package io.sluice.planner.statement;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.sluice.core.operator.ChangeSelectionSpec;
import java.util.Collections;
import java.util.List;
import java.util.Set;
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
  public static boolean areNamedIn(SqlNode query) {
    // A chain of operators may be deeper than this thread's stack, and a simple CASE shares a node.
    Set<SqlNode> seen = Sets.newIdentityHashSet();
    List<@Nullable SqlNode> left = Lists.newArrayList(Collections.singleton(query));
    while (!left.isEmpty()) {
      SqlNode node = left.remove(left.size() - 1);
      if (node instanceof SqlIdentifier name
          && Util.last(name.names).equalsIgnoreCase(ChangeSelectionSpec.OPERATION.name())) {
        return true;
      }
      if (node instanceof SqlCall call && !areGivenBy(call) && seen.add(call)) {
        left.addAll(call.getOperandList());
      } else if (node instanceof SqlNodeList list) {
        left.addAll(list);
      }
    }
    return false;
  }
}
