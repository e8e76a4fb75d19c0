package io.sluice.planner.analysis;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.ranking.Ranking;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.ObjectFunction;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.over.WindowFunction;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statistic.MergedObjects;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** Rewrites the calls that read many rows: aggregates, and functions with OVER. */
final class OverRewriter {
  private static final Set<String> RANKINGS = Set.of("ROW_NUMBER", "RANK", "DENSE_RANK");

  private static final Set<String> GROUPINGS = Set.of("GROUPING", "GROUPING_ID");
  private static final Set<String> FINITE =
      Set.of(
          "ROW_NUMBER",
          "RANK",
          "DENSE_RANK",
          "PERCENT_RANK",
          "CUME_DIST",
          "NTILE",
          "NTH_VALUE",
          "LEAD");

  private final ExpressionRewriter expressions;
  private final FromScope scope;
  private final Functions functions;
  private final SqlNodeList namedWindows;
  private final AnalyticRewriter analytics;

  OverRewriter(
      ExpressionRewriter expressions,
      FromScope scope,
      Functions functions,
      SqlNodeList namedWindows) {
    this.expressions = expressions;
    this.scope = scope;
    this.functions = functions;
    this.namedWindows = namedWindows;
    this.analytics = new AnalyticRewriter(expressions, scope);
  }

  /** Nothing if the call is of none of these kinds. */
  Optional<SqlNode> rewrite(SqlCall call) {
    CallParts parts = CallParts.of(call, expressions, namedWindows);
    String name = SqlNodes.functionName(parts.function());
    if (parts.function().getOperator() instanceof AggregateOperator sorted) {
      return Optional.of(aggregate(sorted, parts));
    }
    if (!scope.isFinite() && !functions.isPlugin(name)) {
      FiniteOnly.refuse(parts.function());
    }
    Optional<AggregateOperator> aggregate =
        parts.function().getOperator() instanceof SqlFunction
            ? functions.aggregate(name)
            : Optional.empty();
    if (aggregate.isPresent()) {
      return Optional.of(aggregate(aggregate.get(), parts));
    }
    if (EarlierEventCalls.NAMES.contains(name)
        && parts.function().equals(call)
        && !functions.isPlugin(name)) {
      return Optional.of(EarlierEventCalls.rewrite(call, scope, expressions));
    }
    if (GROUPINGS.contains(name) && parts.function().equals(call)) {
      return Optional.of(grouping(call));
    }
    if (scope.isFinite() && FINITE.contains(name)) {
      return Optional.of(finite(name, parts));
    }
    if (AnalyticRewriter.NAMES.contains(name) && parts.filter() == null) {
      return Optional.of(analytics.rewrite(name, parts));
    }
    Optional<SqlNode> unreserved =
        functions.isPlugin(name) || parts.filter() != null
            ? Optional.empty()
            : analytics.rewriteUnreserved(name, parts);
    if (unreserved.isPresent()) {
      return unreserved;
    }
    if (RANKINGS.contains(name)
        && parts.over() != null
        && parts.filter() == null
        && parts.function().operandCount() == 0) {
      return Optional.of(
          parts.rewriteAs(new OverMarker.Rank(Ranking.Kind.valueOf(name)), List.of(), false));
    }
    if (name.equals("LEAD")) {
      throw SqlText.unsupported(
          call.getParserPosition(),
          "LEAD needs rows that have not come yet; use LAG from the later row");
    }
    if (RANKINGS.contains(name)) {
      throw SqlNodes.invalid(call, "write " + name + "() OVER (PARTITION BY ... ORDER BY ...)");
    }
    if (!parts.function().equals(call)
        || call.getKind() == SqlKind.WITHIN_GROUP
        || call.getOperator().isAggregator()) {
      String called =
          call.getKind() == SqlKind.WITHIN_GROUP ? SqlNodes.functionName(call.operand(0)) : name;
      throw SqlText.unsupported(
          call.getParserPosition(),
          called
              + (scope.isFinite()
                  ? " is not an aggregate that Sluice has; "
                  : " is not an aggregate that runs on a stream; ")
              + functions.advice(called));
    }
    return Optional.empty();
  }

  private SqlNode aggregate(AggregateOperator named, CallParts parts) {
    SqlCall call = parts.function();
    List<SqlNode> written = call.getOperandList();
    boolean ignoreNulls = parts.ignoreNulls();
    if (named.function() == AggregateKind.LAST_VALUE && written.size() == 2) {
      // eKuiper's last_value(column, ignoreNull).
      ignoreNulls = SqlLiterals.flag(written.get(1), "the second argument of last_value");
      written = written.subList(0, 1);
    }
    AggregateOperator function = ignoreNulls ? named.ignoringNulls() : named;
    List<SqlNode> arguments;
    if (written.size() == 1 && written.get(0) instanceof SqlIdentifier star && star.isStar()) {
      arguments =
          function.function() == AggregateKind.COUNT ? List.of() : List.of(scope.wholeEvent(star));
    } else {
      arguments =
          written.stream()
              .map(parts.over() == null ? expressions::aggregated : expressions::rewrite)
              .toList();
    }
    if (function.is(MergedObjects.MERGE_AGG) && arguments.size() == 1) {
      arguments = List.of(ObjectFunction.MERGEABLE.call(call.getParserPosition(), arguments));
    }
    if (parts.over() != null) {
      boolean distinct = SqlNodes.isDistinct(call);
      List<SqlWindow> window = parts.window();
      boolean inNumbers = Frames.hasNumericRange(window);
      return parts.rewriteAs(
          scope.isFinite()
              ? new OverMarker.Framed(function, distinct, Frames.finite(window), inNumbers)
              : new OverMarker.Aggregation(function, distinct, Frames.onStream(window), inNumbers),
          arguments,
          false);
    }
    SqlCall aggregate =
        function.createCall(call.getFunctionQuantifier(), call.getParserPosition(), arguments);
    return parts.filter() == null
        ? aggregate
        : SqlStdOperatorTable.FILTER.createCall(
            call.getParserPosition(),
            aggregate,
            UseOperator.condition(expressions.aggregated(parts.filter())));
  }

  private SqlNode grouping(SqlCall call) {
    if (!scope.isFinite()) {
      throw SqlText.unsupported(
          call.getParserPosition(),
          "ROLLUP, CUBE and GROUPING SETS cannot run on a stream, and so neither can GROUPING");
    }
    return SqlStdOperatorTable.GROUPING.createCall(
        call.getParserPosition(),
        call.getOperandList().stream().map(expressions::rewrite).toList());
  }

  /** The functions that a plain SELECT has, or computes otherwise than a stream does. */
  private SqlNode finite(String name, CallParts parts) {
    SqlCall call = parts.function();
    String signature =
        switch (name) {
          case "LEAD" -> "value [, offset [, default]]";
          case "NTH_VALUE" -> "value, n";
          case "NTILE" -> "n";
          default -> "";
        };
    int most = signature.isEmpty() ? 0 : signature.split(",").length;
    if (parts.over() == null
        || parts.filter() != null
        || call.operandCount() > most
        || call.operandCount() < (name.equals("LEAD") ? 1 : most)) {
      throw SqlNodes.invalid(
          call, "write %s(%s) OVER (PARTITION BY ... ORDER BY ...)".formatted(name, signature));
    }
    if (name.equals("LEAD")) {
      return analytics.shifted(name, parts);
    }
    long n = most == 0 ? 0 : SqlLiterals.count(call.operand(most - 1), 1, "the n of " + name);
    return name.equals("NTH_VALUE")
        ? parts.rewriteAs(
            new OverMarker.Nth(n, parts.ignoreNulls(), Frames.finite(parts.window())),
            List.of(expressions.rewrite(call.operand(0))),
            false)
        : parts.rewriteAs(
            new OverMarker.Placing(
                new WindowFunction.Place(WindowFunction.Place.Kind.valueOf(name), n)),
            List.of(),
            false);
  }
}
