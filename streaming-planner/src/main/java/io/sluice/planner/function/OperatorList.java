package io.sluice.planner.function;

import java.util.List;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.jspecify.annotations.Nullable;

/** Looks operators up by name. Calcite's own list misses functions with a special syntax. */
record OperatorList(List<SqlOperator> operators) implements SqlOperatorTable {
  @Override
  public void lookupOperatorOverloads(
      SqlIdentifier name,
      @Nullable SqlFunctionCategory category,
      SqlSyntax syntax,
      List<SqlOperator> found,
      SqlNameMatcher matcher) {
    for (SqlOperator operator : operators) {
      boolean sameSyntax =
          operator.getSyntax().family == syntax.family
              || (syntax == SqlSyntax.FUNCTION && operator instanceof SqlFunction);
      if (sameSyntax
          && name.isSimple()
          && operator.getName().equalsIgnoreCase(name.getSimple())
          && !found.contains(operator)) {
        found.add(operator);
      }
    }
  }

  @Override
  public List<SqlOperator> getOperatorList() {
    return operators;
  }
}
