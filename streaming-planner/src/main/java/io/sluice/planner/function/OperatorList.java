package io.sluice.planner.function;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.jspecify.annotations.Nullable;

/** Looks operators up by name. Calcite's own list misses functions with a special syntax. */
final class OperatorList implements SqlOperatorTable {
  private final List<SqlOperator> operators;
  private final Map<String, List<SqlOperator>> byName =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  OperatorList(List<SqlOperator> operators) {
    this.operators = operators;
    operators.forEach(
        operator ->
            byName.computeIfAbsent(operator.getName(), unused -> new ArrayList<>()).add(operator));
  }

  @Override
  public void lookupOperatorOverloads(
      SqlIdentifier name,
      @Nullable SqlFunctionCategory category,
      SqlSyntax syntax,
      List<SqlOperator> found,
      SqlNameMatcher matcher) {
    if (!name.isSimple()) {
      return;
    }
    for (SqlOperator operator : byName.getOrDefault(name.getSimple(), List.of())) {
      boolean sameSyntax =
          operator.getSyntax().family == syntax.family
              || (syntax == SqlSyntax.FUNCTION && operator instanceof SqlFunction);
      if (sameSyntax && !found.contains(operator)) {
        found.add(operator);
      }
    }
  }

  @Override
  public List<SqlOperator> getOperatorList() {
    return operators;
  }
}
