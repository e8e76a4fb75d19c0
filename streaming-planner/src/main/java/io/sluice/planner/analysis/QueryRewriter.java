package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.function.WindowBound;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlStarExclude;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Copies a parsed query into plain SQL that Calcite validates as it is. Parameters become
 * constants, paths become field reads, windows become their bounds, and each {@code *} is told what
 * to leave out. The copy keeps the positions, so errors still point into the user's text.
 */
final class QueryRewriter {
  private static final List<String> WINDOW_BOUNDS = List.of("window_start", "window_end");

  private final StreamCatalog catalog;
  private final Functions functions;
  private final Parameters parameters;
  private final Map<String, StreamTable> tables = new LinkedHashMap<>();
  private final Deque<String> withNames = new ArrayDeque<>();

  /** A schemaless stream's columns are known only once the whole query has been read. */
  private final List<Runnable> starExpansions = new ArrayList<>();

  private int nextId;

  QueryRewriter(StreamCatalog catalog, Functions functions, Parameters parameters) {
    this.catalog = catalog;
    this.functions = functions;
    this.parameters = parameters;
  }

  SqlNode rewrite(SqlNode query) {
    SqlNode rewritten = query(query);
    starExpansions.forEach(Runnable::run);
    return rewritten;
  }

  /** The streams that the query names. */
  List<StreamTable> tables() {
    return List.copyOf(tables.values());
  }

  private SqlNode query(SqlNode query) {
    SqlParserPos position = query.getParserPosition();
    if (query instanceof SqlSelect select) {
      return select(select, SqlNodeList.EMPTY);
    }
    if (query instanceof SqlOrderBy ordered) {
      return ordered(ordered);
    }
    if (query instanceof SqlWith with) {
      return with(with);
    }
    SqlCall call = (SqlCall) query;
    if (query.getKind() == SqlKind.EXPLICIT_TABLE) {
      return select(selectAll(call.operand(0), position), SqlNodeList.EMPTY);
    }
    UnaryOperator<SqlNode> operands =
        query.getKind() == SqlKind.VALUES ? expressions(new FromScope())::rewrite : this::query;
    return call.getOperator()
        .createCall(position, call.getOperandList().stream().map(operands).toList());
  }

  private SqlNode ordered(SqlOrderBy ordered) {
    SqlNode body;
    SqlNodeList order = ordered.orderList;
    if (ordered.query instanceof SqlSelect select) {
      SqlSelect rewritten = select(select, order);
      order = requireNonNull(rewritten.getOrderList());
      rewritten.setOrderBy(null);
      body = rewritten;
    } else {
      body = query(ordered.query);
    }
    return new SqlOrderBy(
        ordered.getParserPosition(),
        body,
        order,
        parameters.bindCount(ordered.offset),
        parameters.bindCount(ordered.fetch));
  }

  private SqlNode with(SqlWith with) {
    SqlNodeList items = new SqlNodeList(with.withList.getParserPosition());
    for (SqlNode node : with.withList) {
      SqlWithItem item = (SqlWithItem) node;
      if (item.recursive.booleanValue()) {
        throw SqlText.unsupported(
            item.getParserPosition(), "WITH RECURSIVE cannot run on a stream");
      }
      items.add(
          new SqlWithItem(
              item.getParserPosition(),
              item.name,
              item.columnList,
              query(item.query),
              item.recursive));
      withNames.push(item.name.getSimple());
    }
    SqlNode body = query(with.body);
    items.forEach(unused -> withNames.pop());
    return new SqlWith(with.getParserPosition(), items, body);
  }

  private SqlSelect select(SqlSelect select, SqlNodeList order) {
    refuseHints(select.getHints());
    FromScope scope = new FromScope();
    SqlNode from = select.getFrom() == null ? null : from(select.getFrom(), scope);
    ExpressionRewriter expressions = expressions(scope);
    SqlNodeList items = new SqlNodeList(select.getSelectList().getParserPosition());
    for (SqlNode item : select.getSelectList()) {
      items.add(selectItem(item, scope, expressions));
    }
    return new SqlSelect(
        select.getParserPosition(),
        (SqlNodeList) select.getOperandList().get(0),
        items,
        from,
        expressions.condition(select.getWhere()),
        (SqlNodeList) expressions.rewriteIfPresent(select.getGroup()),
        expressions.condition(select.getHaving()),
        expressions.visit(select.getWindowList()),
        expressions.condition(select.getQualify()),
        expressions.visit(order),
        null,
        null,
        null);
  }

  private SqlNode selectItem(SqlNode item, FromScope scope, ExpressionRewriter expressions) {
    if (!(item instanceof SqlIdentifier name)) {
      return expressions.rewrite(item);
    }
    if (name.isStar()) {
      return star(name, scope);
    }
    SqlNode rewritten = expressions.rewrite(name);
    return rewritten instanceof SqlIdentifier ? rewritten : alias(rewritten, Util.last(name.names));
  }

  private SqlNode star(SqlIdentifier star, FromScope scope) {
    SqlParserPos position = star.getParserPosition();
    SqlNodeList hidden = new SqlNodeList(position);
    for (FromScope.Item item : scope.items()) {
      StreamTable table = item.table();
      if (table != null
          && (star.names.size() == 1
              || item.alias().equalsIgnoreCase(star.names.get(star.names.size() - 2)))) {
        starExpansions.add(
            () ->
                table
                    .hiddenNames()
                    .forEach(
                        name ->
                            hidden.add(new SqlIdentifier(List.of(item.alias(), name), position))));
      }
    }
    return new SqlStarExclude(position, (SqlIdentifier) star.clone(position), hidden);
  }

  private SqlNode from(SqlNode from, FromScope scope) {
    if (from instanceof SqlJoin join) {
      SqlNode left = from(join.getLeft(), scope);
      SqlNode right = from(join.getRight(), scope);
      return new SqlJoin(
          join.getParserPosition(),
          left,
          join.isNaturalNode(),
          join.getJoinTypeNode(),
          right,
          join.getConditionTypeNode(),
          expressions(scope).rewriteIfPresent(join.getCondition()));
    }
    if (from.getKind() != SqlKind.AS) {
      String alias = from instanceof SqlIdentifier name ? Util.last(name.names) : "$" + nextId++;
      return alias(source(from, alias, List.of(), scope), alias);
    }
    List<SqlNode> operands = new ArrayList<>(((SqlCall) from).getOperandList());
    List<String> names =
        operands.stream().skip(1).map(name -> ((SqlIdentifier) name).getSimple()).toList();
    operands.set(0, source(operands.get(0), names.get(0), names.subList(1, names.size()), scope));
    return SqlStdOperatorTable.AS.createCall(from.getParserPosition(), operands);
  }

  /** Rewrites one thing in FROM, and adds it to the scope. */
  private SqlNode source(SqlNode source, String alias, List<String> columnNames, FromScope scope) {
    SqlParserPos position = source.getParserPosition();
    if (source instanceof SqlIdentifier name && !isWithName(name) && columnNames.isEmpty()) {
      StreamTable table = table(name);
      scope.add(new FromScope.Item(alias, table, List.of()));
      return new SqlIdentifier(List.of(table.stream().schema(), table.stream().name()), position);
    }
    if (source.getKind() == SqlKind.COLLECTION_TABLE) {
      return window(WindowCall.parse(((SqlCall) source).operand(0), nextId++), alias, scope);
    }
    if (source.getKind() == SqlKind.UNNEST) {
      SqlCall unnest = (SqlCall) source;
      if (unnest.operandCount() != 1) {
        throw SqlText.unsupported(position, "UNNEST takes one array; write one UNNEST for each");
      }
      SqlNode array = UseOperator.array(expressions(scope).rewrite(unnest.operand(0)));
      scope.add(
          new FromScope.Item(alias, null, columnNames.isEmpty() ? List.of(alias) : columnNames));
      return unnest.getOperator().createCall(position, array);
    }
    if (source.getKind() == SqlKind.TABLE_REF) {
      refuseHints(((SqlCall) source).operand(1));
    }
    scope.add(new FromScope.Item(alias, null, columnNames));
    if (source instanceof SqlIdentifier name) {
      return isWithName(name) ? name.clone(position) : query(selectAll(name, position));
    }
    if (!source.isA(SqlKind.QUERY)) {
      throw SqlText.unsupported(
          position,
          source.getKind()
              + " is not supported in FROM, which takes a stream, a subquery, a window or UNNEST");
    }
    return query(source);
  }

  /** A window function is its input with two more columns, and the same hidden ones. */
  private SqlNode window(WindowCall call, String alias, FromScope scope) {
    SqlParserPos position = call.definition().position();
    FromScope inner = new FromScope();
    SqlSelect select = selectAll(from(call.data(), inner), position);
    for (String bound : WINDOW_BOUNDS) {
      List<SqlNode> operands = call.operands().stream().map(expressions(inner)::rewrite).toList();
      WindowBound operator = new WindowBound(call.definition(), bound.equals("window_end"));
      select.getSelectList().add(alias(operator.createCall(position, operands), bound));
    }
    scope.add(new FromScope.Item(alias, inner.items().get(0).table(), WINDOW_BOUNDS));
    return select;
  }

  private StreamTable table(SqlIdentifier name) {
    StreamSchema stream;
    try {
      stream = catalog.require(name.names);
    } catch (SluiceException e) {
      throw SqlText.error(e.code(), name.getParserPosition(), e.getMessage());
    }
    return tables.computeIfAbsent(
        stream.schema() + "." + stream.name(), unused -> new StreamTable(stream));
  }

  private boolean isWithName(SqlIdentifier name) {
    return name.isSimple() && withNames.stream().anyMatch(name.getSimple()::equalsIgnoreCase);
  }

  private ExpressionRewriter expressions(FromScope scope) {
    return new ExpressionRewriter(scope, functions, parameters, this::refuseSubquery);
  }

  private SqlNode refuseSubquery(SqlNode subquery) {
    throw SqlText.unsupported(
        subquery.getParserPosition(),
        "a subquery inside an expression cannot run on a stream; put it in FROM instead");
  }

  private static void refuseHints(@Nullable SqlNodeList hints) {
    if (hints != null && !hints.isEmpty()) {
      SqlHint hint = (SqlHint) hints.get(0);
      throw SqlText.error(
          ErrorCode.INVALID_QUERY, hint.getParserPosition(), "there is no hint " + hint.getName());
    }
  }

  private static SqlSelect selectAll(SqlNode from, SqlParserPos position) {
    SqlNodeList items = new SqlNodeList(position);
    items.add(SqlIdentifier.star(position));
    return new SqlSelect(
        position, null, items, from, null, null, null, null, null, null, null, null, null);
  }

  private static SqlNode alias(SqlNode node, String alias) {
    return SqlStdOperatorTable.AS.createCall(
        node.getParserPosition(), node, new SqlIdentifier(alias, node.getParserPosition()));
  }
}
