package io.sluice.planner.statement;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.jspecify.annotations.Nullable;

/** The calls that the parser makes of clauses for which Calcite's tree has no place. */
public final class WindowClauses {
  /** {@code FILL(how)}, as the last entry of GROUP BY. */
  public static final SqlOperator FILL = new SqlSpecialOperator("FILL_CLAUSE", SqlKind.OTHER);

  /** {@code OVER (WHEN condition)}, as the last entry of PARTITION BY. */
  public static final SqlOperator WHEN = new SqlSpecialOperator("WHEN_CLAUSE", SqlKind.OTHER);

  private WindowClauses() {}

  public static SqlNodeList withCondition(SqlNodeList partition, @Nullable SqlNode condition) {
    if (condition == null) {
      return partition;
    }
    List<SqlNode> all = new ArrayList<>(partition);
    all.add(WHEN.createCall(condition.getParserPosition(), condition));
    return new SqlNodeList(all, partition.getParserPosition());
  }
}
