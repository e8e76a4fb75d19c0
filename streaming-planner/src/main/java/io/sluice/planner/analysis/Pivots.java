package io.sluice.planner.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlPivot;
import org.apache.calcite.sql.SqlUnpivot;

/** Copies PIVOT and UNPIVOT, whose input has been rewritten so that it has no hidden columns. */
final class Pivots {
  private Pivots() {}

  static Rewritten pivot(SqlPivot pivot, Rewritten input, ExpressionRewriter expressions) {
    List<String> names = unused(input, pivot.usedColumnNames());
    pivot.forEachNameValues(
        (value, unused) ->
            pivot.forEachAgg(
                (aggregate, call) ->
                    names.add(aggregate == null ? value : value + "_" + aggregate)));
    return new Rewritten(
        new SqlPivot(
            pivot.getParserPosition(),
            input.node(),
            expressions.visit(pivot.aggList),
            expressions.visit(pivot.axisList),
            expressions.visit(pivot.inList)),
        names);
  }

  static Rewritten unpivot(SqlUnpivot unpivot, Rewritten input) {
    List<String> names = unused(input, unpivot.usedColumnNames());
    names.addAll(FromRewriter.names(unpivot.axisList));
    names.addAll(FromRewriter.names(unpivot.measureList));
    return new Rewritten(
        new SqlUnpivot(
            unpivot.getParserPosition(),
            input.node(),
            unpivot.includeNulls,
            unpivot.measureList,
            unpivot.axisList,
            unpivot.inList),
        names);
  }

  private static List<String> unused(Rewritten input, Set<String> used) {
    List<String> names = new ArrayList<>(input.names());
    names.removeIf(name -> used.stream().anyMatch(name::equalsIgnoreCase));
    return names;
  }
}
