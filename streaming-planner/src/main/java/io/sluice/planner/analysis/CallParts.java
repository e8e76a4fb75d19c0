package io.sluice.planner.analysis;

import io.sluice.planner.function.OverMarker;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** A call, freed of the clauses that follow it, with what is needed to read those. */
record CallParts(
    SqlCall function,
    boolean ignoreNulls,
    @Nullable SqlNode filter,
    @Nullable SqlNode over,
    ExpressionRewriter expressions,
    SqlNodeList namedWindows) {
  static CallParts of(SqlCall call, ExpressionRewriter expressions, SqlNodeList namedWindows) {
    SqlNode over = call.getKind() == SqlKind.OVER ? call.operand(1) : null;
    SqlCall inner = over == null ? call : call.operand(0);
    SqlNode filter = inner.getKind() == SqlKind.FILTER ? inner.operand(1) : null;
    inner = filter == null ? inner : inner.operand(0);
    boolean ignoreNulls = inner.getKind() == SqlKind.IGNORE_NULLS;
    return new CallParts(
        ignoreNulls || inner.getKind() == SqlKind.RESPECT_NULLS ? inner.operand(0) : inner,
        ignoreNulls,
        filter,
        over,
        expressions,
        namedWindows);
  }

  /** The one call that stands for a computation over these clauses. */
  SqlNode rewriteAs(
      OverMarker.Computation computation, List<SqlNode> arguments, boolean beforeWhere) {
    SqlParserPos position = function.getParserPosition();
    List<SqlNode> operands = new ArrayList<>(arguments);
    operands.add(
        Objects.requireNonNullElse(
            expressions.condition(filter), SqlLiteral.createBoolean(true, position)));
    List<OverMarker.Direction> directions = new ArrayList<>();
    List<SqlWindow> window = window();
    window.forEach(
        part -> part.getPartitionList().forEach(key -> operands.add(expressions.rewrite(key))));
    for (SqlWindow part : window) {
      for (SqlNode written : part.getOrderList()) {
        SortKeySyntax key = SortKeySyntax.of(written);
        operands.add(expressions.rewrite(key.value()));
        directions.add(new OverMarker.Direction(key.descending(), key.nullsFirst()));
      }
    }
    return new OverMarker(computation, arguments.size(), directions, beforeWhere, position)
        .createCall(position, operands);
  }

  /**
   * The specification after OVER and the named ones that it builds on, the first of those first.
   */
  List<SqlWindow> window() {
    List<SqlWindow> chain = new ArrayList<>();
    for (SqlNode next = over; next != null; next = chain.get(0).getRefName()) {
      SqlWindow window = next instanceof SqlWindow written ? written : named((SqlIdentifier) next);
      if (chain.contains(window)) {
        throw SqlNodes.invalid(next, "the window " + next + " is defined by itself");
      }
      chain.add(0, window);
    }
    return chain;
  }

  private SqlWindow named(SqlIdentifier name) {
    return namedWindows.stream()
        .map(SqlWindow.class::cast)
        .filter(window -> name.getSimple().equalsIgnoreCase(String.valueOf(window.getDeclName())))
        .findFirst()
        .orElseThrow(() -> SqlNodes.invalid(name, "there is no WINDOW named '" + name + "'"));
  }
}
