package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.planner.statement.PatternSyntax;
import io.sluice.planner.statement.UnidirectionalSyntax;
import io.sluice.planner.statement.WindowedStream;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Makes {@code a[0]} the first event of a repeated tag, as in Esper, though arrays start at 1. */
final class TagIndexes extends SqlShuttle {
  private final Set<String> repeated = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> aliases = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** For the clauses of a SELECT with this FROM. */
  TagIndexes(@Nullable SqlNode from) {
    findTags(from);
  }

  SqlNode shift(SqlNode clause) {
    return repeated.isEmpty()
        ? clause
        : requireNonNull(
            clause instanceof SqlSelect select ? super.visit(select) : clause.accept(this));
  }

  private void findTags(@Nullable SqlNode from) {
    if (from instanceof SqlJoin join) {
      findTags(join.getLeft());
      findTags(join.getRight());
    } else if (from instanceof SqlCall call && PatternSyntax.isSource(call)) {
      PatternSyntax.repeatedFilters(call)
          .forEach(filter -> PatternSyntax.tag(filter).ifPresent(repeated::add));
    } else if (from instanceof SqlCall call
        && (call.getKind() == SqlKind.AS
            || WindowedStream.is(call)
            || UnidirectionalSyntax.is(call))) {
      int before = repeated.size();
      findTags(call.operand(0));
      if (call.getKind() == SqlKind.AS && repeated.size() > before) {
        aliases.add(SqlNodes.name(call));
      }
    }
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    if (call.isA(SqlKind.QUERY)) {
      return call;
    }
    if (call.getKind() != SqlKind.ITEM
        || !(call.operand(0) instanceof SqlIdentifier name)
        || !namesTag(name)) {
      return super.visit(call);
    }
    SqlParserPos position = call.getParserPosition();
    SqlNode index = requireNonNull(call.<SqlNode>operand(1).accept(this));
    return call.getOperator()
        .createCall(
            position,
            name,
            SqlStdOperatorTable.PLUS.createCall(
                position, index, SqlLiteral.createExactNumeric("1", position)));
  }

  private boolean namesTag(SqlIdentifier name) {
    return repeated.contains(Util.last(name.names))
        && (name.isSimple() || (name.names.size() == 2 && aliases.contains(name.names.get(0))));
  }
}
