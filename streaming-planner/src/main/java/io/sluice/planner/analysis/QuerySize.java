package io.sluice.planner.analysis;

import com.google.common.math.LongMath;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.limit.PlanningLimit;
import io.sluice.planner.parser.StatementParser;
import io.sluice.planner.statement.PatternSyntax;
import io.sluice.planner.statement.WindowedStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlPivot;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Holds a query to the {@link PlanningLimit}s before any work is spent on it. It counts a view or a
 * WITH query wherever that is named, but walks it only once.
 */
public final class QuerySize {
  /** A SELECT, and each thing in FROM, costs as much as so many names and operators. */
  private static final int TERMS_OF_A_RELATION = 15;

  private static final Set<SqlKind> AROUND_A_SOURCE =
      EnumSet.of(
          SqlKind.AS,
          SqlKind.TABLE_REF,
          SqlKind.SNAPSHOT,
          SqlKind.MATCH_RECOGNIZE,
          SqlKind.PIVOT,
          SqlKind.UNPIVOT);

  private record WithQuery(String name, long terms, long columns) {}

  /** A part of FROM, with the number of things that are joined in it. */
  private record Source(int joined, long columns) {}

  private final StreamCatalog catalog;
  private final Map<String, Long> views = new HashMap<>();
  private Deque<WithQuery> named = new ArrayDeque<>();
  private long terms;

  /** About those of the query that was walked last. */
  private long columns;

  private QuerySize(StreamCatalog catalog) {
    this.catalog = catalog;
  }

  /** Refuses the query, or waits until there is memory to plan it. */
  public static void admit(SqlNode query, StreamCatalog catalog) {
    QuerySize size = new QuerySize(catalog);
    size.walk(query, 0);
    Planning.reserve(size.terms);
  }

  private void add(long more) {
    terms += more;
    PlanningLimit.TERMS.check(terms);
  }

  private void walk(@Nullable SqlNode node, int depth) {
    if (node instanceof SqlNodeList list) {
      list.forEach(member -> walk(member, depth));
    } else if (node instanceof SqlSelect select) {
      select(select);
    } else if (node instanceof SqlWith with) {
      with(with);
    } else if (node instanceof SqlCall call && call.getKind() == SqlKind.EXPLICIT_TABLE) {
      columns = source(call.operand(0)).columns;
      add(columns);
    } else if (node instanceof SqlCall call) {
      add(1);
      PlanningLimit.EXPRESSION_DEPTH.check(depth);
      if (call.getOperator() instanceof SqlFunction && !takesAnyNumber(call)) {
        PlanningLimit.ARGUMENTS.check(call.operandCount());
      }
      call.getOperandList().forEach(operand -> walk(operand, depth + 1));
      if ((call.getKind() == SqlKind.IN || call.getKind() == SqlKind.NOT_IN)
          && call.operand(1) instanceof SqlNodeList values) {
        // Each value becomes a comparison with a copy of what is tested.
        add(values.size() * textOf(call.operand(0)));
      }
    } else if (node != null) {
      add(1);
    }
  }

  private static boolean takesAnyNumber(SqlCall function) {
    return Set.of("COALESCE", "GREATEST", "LEAST", "CONCAT")
        .contains(SqlNodes.functionName(function));
  }

  private void select(SqlSelect select) {
    Planning.check();
    add(TERMS_OF_A_RELATION);
    Source from = select.getFrom() == null ? new Source(1, 0) : source(select.getFrom());
    PlanningLimit.JOINS.check(from.joined - 1);
    if (select.getGroup() != null) {
      long sets = groupingSets(select.getGroup());
      PlanningLimit.GROUPING_SETS.check(sets);
      add(sets);
    }
    List<SqlNode> clauses = select.getOperandList();
    for (int index = 0; index < clauses.size(); index++) {
      if (index != SqlSelect.FROM_OPERAND) {
        walk(clauses.get(index), 0);
      }
    }
    columns = 0;
    for (SqlNode item : select.getSelectList()) {
      boolean star = item instanceof SqlIdentifier name && name.isStar();
      long starred =
          !star
              ? 0
              : ((SqlIdentifier) item).names.size() == 1
                  ? from.columns
                  : from.columns / from.joined;
      add(starred);
      columns += star ? starred : 1;
    }
    PlanningLimit.COLUMNS.check(columns);
  }

  private static long groupingSets(SqlNode group) {
    if (group instanceof SqlNodeList list) {
      return list.stream()
          .mapToLong(QuerySize::groupingSets)
          .reduce(1, LongMath::saturatedMultiply);
    }
    if (!(group instanceof SqlCall call)) {
      return 1;
    }
    return switch (call.getKind()) {
      case CUBE -> LongMath.saturatedPow(2, call.operandCount());
      case ROLLUP -> call.operandCount() + 1;
      case GROUPING_SETS ->
          call.getOperandList().stream()
              .mapToLong(QuerySize::groupingSets)
              .reduce(0, LongMath::saturatedAdd);
      case ROW, GROUP_BY_DISTINCT ->
          groupingSets(new SqlNodeList(call.getOperandList(), call.getParserPosition()));
      default -> 1;
    };
  }

  private void with(SqlWith with) {
    for (SqlNode node : with.withList) {
      SqlWithItem item = (SqlWithItem) node;
      long before = terms;
      walk(item.query, 0);
      named.push(new WithQuery(item.name.getSimple(), terms - before, columns));
      // Validation reads its text, whether it is named or not.
      terms = before + Math.min(terms - before, textOf(item.query));
    }
    walk(with.body, 0);
    with.withList.forEach(unused -> named.pop());
  }

  /** The terms of a tree as it is written. It must have been walked, which bounds their number. */
  static long textOf(@Nullable SqlNode node) {
    List<SqlNode> parts =
        node instanceof SqlCall call
            ? call.getOperandList()
            : node instanceof SqlNodeList list ? list : List.of();
    return 1 + parts.stream().filter(Objects::nonNull).mapToLong(QuerySize::textOf).sum();
  }

  private Source source(SqlNode source) {
    if (source instanceof SqlJoin join) {
      walk(join.getCondition(), 0);
      Source left = source(join.getLeft());
      Source right = source(join.getRight());
      return new Source(left.joined + right.joined, left.columns + right.columns);
    }
    if (source instanceof SqlIdentifier name) {
      add(TERMS_OF_A_RELATION);
      return new Source(1, expand(name));
    }
    if (PatternSyntax.isSource(source)) {
      walk(source, 0);
      List<SqlCall> filters = PatternSyntax.filters((SqlCall) source).toList();
      PlanningLimit.JOINS.check(filters.size() - 1);
      filters.forEach(filter -> source(filter.operand(0)));
      return new Source(1, filters.size());
    }
    if (!source.isA(AROUND_A_SOURCE) && !WindowedStream.is(source)) {
      columns = 1;
      walk(source, 0);
      return new Source(1, columns);
    }
    List<SqlNode> operands = ((SqlCall) source).getOperandList();
    Util.skip(operands).forEach(operand -> walk(operand, 0));
    if (source instanceof SqlPivot pivot) {
      long made = (long) pivot.aggList.size() * pivot.inList.size();
      PlanningLimit.COLUMNS.check(made);
      add(pivot.inList.size() * textOf(pivot.aggList));
    }
    return source(operands.get(0));
  }

  /** Counts the query that a name stands for, if any, and gives the number of its columns. */
  private long expand(SqlIdentifier name) {
    for (WithQuery query : named) {
      if (name.isSimple() && query.name.equalsIgnoreCase(name.getSimple())) {
        add(query.terms);
        return query.columns;
      }
    }
    StreamSchema stream;
    try {
      stream = catalog.require(name.names);
    } catch (SluiceException e) {
      // It is a recursion's own name, or else the rewriter says where it stands.
      return 1;
    }
    if (stream.query() != null) {
      view(stream.query());
    }
    return stream.visibleColumns().size();
  }

  private void view(String text) {
    Long known = views.putIfAbsent(text, 0L);
    if (known != null) {
      add(known);
      return;
    }
    long before = terms;
    Deque<WithQuery> outer = named;
    named = new ArrayDeque<>();
    walk(StatementParser.storedQuery(text).tree(), 0);
    named = outer;
    views.put(text, terms - before);
  }
}
