package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.function.ArrayOperator;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.JoinTimeOperator;
import io.sluice.planner.function.RowtimeOperator;
import io.sluice.planner.function.UnidirectionalOperator;
import io.sluice.planner.function.WindowDefinition;
import io.sluice.planner.function.WrittenOrder;
import io.sluice.planner.parser.StatementParser;
import io.sluice.planner.statement.PatternSyntax;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statement.UnidirectionalSyntax;
import io.sluice.planner.statement.WindowedStream;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlPivot;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSnapshot;
import org.apache.calcite.sql.SqlStarExclude;
import org.apache.calcite.sql.SqlTableRef;
import org.apache.calcite.sql.SqlUnnestOperator;
import org.apache.calcite.sql.SqlUnpivot;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;

/**
 * Copies the FROM clauses of one statement, and tells their scopes what they offer; see {@link
 * QueryRewriter}.
 */
final class FromRewriter {
  private final SourceNames known;
  private final Functions functions;
  private final Parameters parameters;
  private final BiFunction<SqlNode, QueryPosition, Rewritten> queries;

  private int nextId;

  FromRewriter(
      SourceNames known,
      Functions functions,
      Parameters parameters,
      BiFunction<SqlNode, QueryPosition, Rewritten> queries) {
    this.known = known;
    this.functions = functions;
    this.parameters = parameters;
    this.queries = queries;
  }

  /** A number that tells a window or an alias from all others of the statement. */
  int newId() {
    return nextId++;
  }

  SqlNode from(SqlNode written, FromScope scope) {
    if (UnidirectionalSyntax.is(written)) {
      return unidirectional((SqlCall) written, scope);
    }
    SqlNode from = SeriesCalls.unnested(written, known);
    if (from instanceof SqlJoin join) {
      return join(join, scope);
    }
    SqlNode source = SqlUtil.stripAs(from);
    if (source.getKind() == SqlKind.LATERAL && !((SqlCall) source).operand(0).isA(SqlKind.QUERY)) {
      source = ((SqlCall) source).operand(0);
    }
    List<String> names =
        from.getKind() == SqlKind.AS
            ? names(Util.skip(((SqlCall) from).getOperandList()))
            : List.of(defaultAlias(source));
    String alias = names.get(0);
    List<String> columns = Util.skip(names);
    if (source.getKind() == SqlKind.UNNEST) {
      Rewritten unnest = unnest((SqlCall) source, alias, columns, scope);
      return SqlNodes.alias(unnest.node(), alias, unnest.names());
    }
    return SqlNodes.alias(source(source, alias, columns, scope), alias, columns);
  }

  private SqlNode unidirectional(SqlCall marked, FromScope scope) {
    if (scope.isFinite()) {
      throw SqlText.unsupported(
          marked.getParserPosition(),
          "a stream that is derived from a UNIDIRECTIONAL join has no history; write SELECT"
              + " STREAM");
    }
    if (scope.hasUnidirectional()) {
      throw SqlText.unsupported(
          marked.getParserPosition(),
          "only one stream of a join can be UNIDIRECTIONAL; write one join for each, with UNION ALL"
              + " between them");
    }
    scope.noteUnidirectional();
    return from(marked.operand(0), scope);
  }

  private static boolean hasUnidirectional(SqlNode side) {
    return side instanceof SqlJoin join
        ? hasUnidirectional(join.getLeft()) || hasUnidirectional(join.getRight())
        : UnidirectionalSyntax.is(side);
  }

  private SqlNode join(SqlJoin join, FromScope scope) {
    SqlParserPos position = join.getParserPosition();
    int first = scope.items().size();
    SqlNode left = from(join.getLeft(), scope);
    int middle = scope.items().size();
    int namedAsOf = known.timesNamedAsOf();
    SqlNode right = from(join.getRight(), scope);
    List<FromScope.Item> leftItems = scope.items().subList(first, middle);
    List<FromScope.Item> rightItems = Util.skip(scope.items(), middle);
    boolean natural = join.isNatural() && join.getCondition() == null;
    SqlLiteral conditionType = join.getConditionTypeNode();
    SqlNode condition;
    if (natural || join.getConditionType() == JoinConditionType.USING) {
      List<SqlNode> names =
          join.getCondition() instanceof SqlNodeList using
              ? using
              : SharedColumns.common(leftItems, rightItems, position);
      conditionType = JoinConditionType.ON.symbol(position);
      condition =
          scope.shared().join(names, leftItems, rightItems, join.getJoinType()).stream()
              .reduce((one, other) -> SqlStdOperatorTable.AND.createCall(position, one, other))
              .orElse(SqlLiteral.createBoolean(true, position));
    } else {
      condition = expressions(scope).condition(join.getCondition());
    }
    SqlLiteral type = join.getJoinTypeNode();
    List<SqlNode> markers = new ArrayList<>();
    if (hasUnidirectional(join) && !(join instanceof SqlAsofJoin)) {
      markers.add(
          new UnidirectionalOperator(hasUnidirectional(join.getLeft())).createCall(position));
    }
    if (known.timesNamedAsOf() > namedAsOf
        && SqlUtil.stripAs(join.getRight()) instanceof SqlSnapshot snapshot
        && snapshot.getPeriod() instanceof SqlIdentifier column
        && isOfAQuery(column, leftItems)) {
      FromScope.Item table = rightItems.get(0);
      markers.add(
          new JoinTimeOperator(column.getParserPosition())
              .createCall(
                  position,
                  expressions(scope).rewrite(column),
                  new SqlIdentifier(List.of(table.alias(), table.names().get(0)), position)));
    }
    for (SqlNode marker : markers) {
      if (join.getJoinType() == JoinType.COMMA || join.getJoinType() == JoinType.CROSS) {
        type = JoinType.INNER.symbol(position);
        conditionType = JoinConditionType.ON.symbol(position);
      }
      condition =
          condition == null
              ? marker
              : SqlStdOperatorTable.AND.createCall(position, condition, marker);
    }
    SqlLiteral stillNatural = SqlLiteral.createBoolean(join.isNatural() && !natural, position);
    return join instanceof SqlAsofJoin asof
        ? new SqlAsofJoin(
            position,
            left,
            stillNatural,
            type,
            right,
            conditionType,
            condition,
            expressions(scope).rewrite(asof.getMatchCondition()))
        : new SqlJoin(
            position, left, stillNatural, type, right, conditionType, WrittenOrder.keep(condition));
  }

  /** Whether it is a column of a subquery or a derived stream, and not their rowtime. */
  private static boolean isOfAQuery(SqlIdentifier column, List<FromScope.Item> items) {
    String name = Util.last(column.names);
    return !name.equalsIgnoreCase(StreamTable.ROWTIME)
        && items.stream()
            .filter(
                item ->
                    column.isSimple()
                        || item.alias().equalsIgnoreCase(column.names.get(column.names.size() - 2)))
            .filter(item -> item.has(name))
            .map(FromScope.Item::table)
            .anyMatch(table -> table == null || table.stream().query() != null);
  }

  private String defaultAlias(SqlNode source) {
    if (WindowedStream.is(source)
        || source instanceof SqlSnapshot
        || source instanceof SqlTableRef) {
      return defaultAlias(((SqlCall) source).operand(0));
    }
    if (source instanceof SqlIdentifier) {
      return SqlNodes.name(source);
    }
    return source.getKind() == SqlKind.UNNEST ? "element" : "$" + nextId++;
  }

  /** Rewrites one thing in FROM, and adds it to the scope. */
  private SqlNode source(SqlNode source, String alias, List<String> columnNames, FromScope scope) {
    SqlParserPos position = source.getParserPosition();
    if (source instanceof SqlTableRef hinted) {
      Optional<Long> millis = QueryHints.ofStream(hinted.operand(1));
      SqlIdentifier name = hinted.operand(0);
      if (known.withItem(name).isPresent()
          || known.replaying(millis, () -> known.table(name)).stream().replayMillis() == 0) {
        throw SqlNodes.invalid(
            name, "REPLAY follows the name of a stream, since only a stream has history");
      }
      return known.replaying(millis, () -> source(name, alias, columnNames, scope));
    }
    if (source instanceof SqlIdentifier name
        && known.withItem(name).isEmpty()
        && columnNames.isEmpty()) {
      StreamTable table = known.table(name);
      if (table.stream().query() != null
          && (table.stream().kind() == StreamSchema.Kind.PLAIN_VIEW
              || (table.stream().columns().contains(StreamSchema.DOCUMENT)
                  && table.stream().derivedTime() == null))) {
        return inlined(table.stream().query(), alias, scope);
      }
      scope.add(new FromScope.Item(alias, table, List.of()));
      return new SqlIdentifier(List.of(table.stream().schema(), table.tableName()), position);
    }
    if (source instanceof SqlSnapshot snapshot) {
      return asOf(snapshot, alias, columnNames, scope);
    }
    if (source.getKind() == SqlKind.COLLECTION_TABLE) {
      return window(WindowCall.parse(((SqlCall) source).operand(0), nextId++), alias, scope);
    }
    if (WindowedStream.is(source) && columnNames.isEmpty()) {
      return windowedStream((SqlCall) source, alias, scope);
    }
    if (PatternSyntax.isSource(source) && columnNames.isEmpty()) {
      return eventPattern((SqlCall) source, alias, scope);
    }
    if (source instanceof SqlMatchRecognize match) {
      FromScope inner = new FromScope();
      return new MatchRewriter(match, inner, functions, parameters)
          .rewrite(from(match.getTableRef(), inner), nextId++, alias, columnNames, scope);
    }
    Rewritten rows =
        finiteSource(source, scope)
            .orElseGet(
                () ->
                    subquery(
                        source,
                        columnNames.isEmpty() ? QueryPosition.FROM : QueryPosition.ELSEWHERE));
    if (scope.isFinite()) {
      SetOperands.nameColumnsApart(rows.node());
    }
    scope.add(
        new FromScope.Item(
            alias, rows.schemaless(), columnNames.isEmpty() ? rows.names() : columnNames));
    return rows.node();
  }

  private SqlNode eventPattern(SqlCall pattern, String alias, FromScope scope) {
    if (scope.isFinite()) {
      throw SqlText.unsupported(
          pattern.getParserPosition(),
          "a stream that is derived from a pattern [...] has no history; write SELECT STREAM");
    }
    return new EventPatternRewriter(
            (name, inner) -> from(SqlNodes.alias(name, "$" + nextId++), inner),
            name ->
                known
                    .withItem(name)
                    .map(item -> "WITH " + item.alias())
                    .orElseGet(() -> known.table(name).stream().displayName()),
            this::expressions)
        .rewrite(pattern, nextId++, alias, scope);
  }

  private SqlNode asOf(
      SqlSnapshot snapshot, String alias, List<String> columnNames, FromScope scope) {
    SqlParserPos position = snapshot.getParserPosition();
    if (!(snapshot.getTableRef() instanceof SqlIdentifier name)
        || known.withItem(name).isPresent()) {
      throw SqlText.unsupported(
          position, "FOR SYSTEM_TIME AS OF follows the name of a table or a view");
    }
    int tablesBefore = known.timesNamedAsOf();
    checkTimeOfJoin(snapshot.getPeriod(), scope);
    // A lookup table is seen as it is when the event is joined, with or without the clause.
    SqlNode table = known.asOf(() -> source(name, alias, columnNames, scope));
    if (scope.isFinite() && known.timesNamedAsOf() > tablesBefore) {
      throw SqlText.unsupported(
          position,
          "a plain SELECT sees tables and views only as they are now, so it has no FOR SYSTEM_TIME"
              + " AS OF; leave that out, or write SELECT STREAM with a REPLAY hint");
    }
    return table;
  }

  private void checkTimeOfJoin(SqlNode period, FromScope scope) {
    if (period instanceof SqlCall call
        && call.operandCount() == 0
        && call.getOperator().getName().equalsIgnoreCase("PROCTIME")) {
      return;
    }
    SqlNode time = expressions(scope).rewrite(period);
    boolean isNow =
        (time instanceof SqlCall || time instanceof SqlIdentifier)
            && time.toString().matches("(?i)\\W*(CURRENT_TIMESTAMP|LOCALTIMESTAMP|ROWTIME)\\W*");
    if (!isNow && !(period instanceof SqlIdentifier column && scope.mayBeEventTime(column))) {
      throw new JoinTimeOperator(period.getParserPosition()).refusal();
    }
  }

  /** What only a plain SELECT has in FROM. */
  private Optional<Rewritten> finiteSource(SqlNode source, FromScope scope) {
    if (!scope.isFinite()
        || !source.isA(EnumSet.of(SqlKind.LATERAL, SqlKind.PIVOT, SqlKind.UNPIVOT))) {
      return Optional.empty();
    }
    SqlParserPos position = source.getParserPosition();
    SqlNode operand = ((SqlCall) source).operand(0);
    if (source.getKind() == SqlKind.LATERAL) {
      Rewritten rows = scope.subquery(operand);
      return Optional.of(rows.as(SqlStdOperatorTable.LATERAL.createCall(position, rows.node())));
    }
    Rewritten input = queries.apply(SqlNodes.selectAll(operand, position), QueryPosition.ELSEWHERE);
    return Optional.of(
        source instanceof SqlPivot pivot
            ? Pivots.pivot(pivot, input, expressions(new FromScope()))
            : Pivots.unpivot((SqlUnpivot) source, input));
  }

  /**
   * A plain view is a subquery. So is a derived stream that passes on a schemaless one, whose
   * fields depend on who reads it.
   */
  private SqlNode inlined(String derivedQuery, String alias, FromScope scope) {
    SqlNode query = StatementParser.storedQuery(derivedQuery).tree();
    return known.outsideWith(() -> source(query, alias, List.of(), scope));
  }

  private Rewritten subquery(SqlNode source, QueryPosition place) {
    SqlParserPos position = source.getParserPosition();
    if (source instanceof SqlIdentifier name) {
      return known
          .withItem(name)
          .map(
              item ->
                  new Rewritten(
                      new SqlIdentifier(item.alias(), position), item.names(), item.table()))
          .orElseGet(
              () -> queries.apply(SqlNodes.selectAll(name, position), QueryPosition.ELSEWHERE));
    }
    if (!source.isA(SqlKind.QUERY)) {
      throw SqlText.unsupported(
          position,
          source.getKind()
              + " is not supported in FROM, which takes a stream, a subquery, a window or UNNEST");
    }
    return queries.apply(source, place);
  }

  /**
   * Unless they are named, a STRUCT's fields keep their names and any other element has the alias.
   */
  private Rewritten unnest(
      SqlCall unnest, String alias, List<String> columnNames, FromScope scope) {
    if (unnest.operandCount() != 1) {
      throw SqlText.unsupported(
          unnest.getParserPosition(), "UNNEST takes one array; write one UNNEST for each");
    }
    SqlNode array = expressions(scope).rewrite(unnest.operand(0));
    DataType type = scope.typeOf(array);
    boolean numbered = ((SqlUnnestOperator) unnest.getOperator()).withOrdinality;
    boolean entries = columnNames.size() == (numbered ? 3 : 2);
    DataType element = type.kind() == TypeKind.ARRAY ? type.element() : DataType.ANY;
    List<Field> columns =
        new ArrayList<>(
            element.kind() == TypeKind.STRUCT
                ? element.fields()
                : List.of(new Field(alias, element)));
    if (numbered) {
      columns.add(new Field("ordinality", DataType.INTEGER));
    }
    List<String> names =
        columnNames.isEmpty() ? columns.stream().map(Field::name).toList() : columnNames;
    scope.add(
        new FromScope.Item(alias, null, names),
        columns.size() == names.size() ? columns.stream().map(Field::type).toList() : List.of());
    return new Rewritten(
        unnest
            .getOperator()
            .createCall(
                unnest.getParserPosition(),
                new ArrayOperator.Elements(entries, array.getParserPosition())
                    .createCall(array.getParserPosition(), array)),
        names);
  }

  /** A stream with filters and a data window is all its columns, under those as conditions. */
  private SqlNode windowedStream(SqlCall call, String alias, FromScope scope) {
    FromScope inner = scope.ofFilters();
    SqlSelect select = SqlNodes.selectAll(from(call.operand(0), inner), call.getParserPosition());
    ExpressionRewriter expressions = expressions(inner);
    List<SqlNode> conditions = new ArrayList<>();
    call.<SqlNodeList>operand(1)
        .forEach(filter -> conditions.add(requireNonNull(expressions.condition(filter))));
    SqlNodeList windows = call.operand(2);
    if (!windows.isEmpty()) {
      if (scope.isFinite() && scope.isInSubquery()) {
        throw SqlText.unsupported(
            call.getParserPosition(),
            "a stream that is derived from a subquery on a data window has no history; write SELECT"
                + " STREAM");
      }
      conditions.add(DataWindowCalls.condition(windows, nextId++, expressions));
      scope.noteDataWindow();
    }
    select.setWhere(SqlNodes.allOf(conditions));
    FromScope.Item input = inner.items().get(0);
    scope.add(new FromScope.Item(alias, input.table(), input.added()));
    scope.addPatternOf(inner, alias);
    return select;
  }

  /** A window function is its input with two more columns, and the same hidden ones. */
  private SqlNode window(WindowCall call, String alias, FromScope scope) {
    WindowDefinition window = call.definition();
    SqlParserPos position = window.position();
    FromScope inner = new FromScope();
    SqlSelect select = SqlNodes.selectAll(from(call.data(), inner), position);
    FromScope.Item input = inner.items().get(0);
    // The bounds of a window over a window take the place of the earlier ones.
    SqlNodeList replaced = new SqlNodeList(position);
    select
        .getSelectList()
        .set(0, new SqlStarExclude(position, SqlIdentifier.star(position), replaced));
    for (String bound : WindowCall.BOUNDS) {
      if (input.has(bound)) {
        replaced.add(new SqlIdentifier(bound, position));
      }
      select.getSelectList().add(SqlNodes.alias(window.bound(bound.equals("window_end")), bound));
    }
    ExpressionRewriter expressions = expressions(inner);
    select.setWhere(
        window.opening(
            call.time() == null
                ? RowtimeOperator.INSTANCE.createCall(position)
                : expressions.rewrite(call.time()),
            call.partition().stream().map(expressions::rewrite).toList()));
    List<String> added =
        Stream.concat(input.added().stream(), WindowCall.BOUNDS.stream()).distinct().toList();
    scope.add(new FromScope.Item(alias, input.table(), added));
    return select;
  }

  private ExpressionRewriter expressions(FromScope scope) {
    return new ExpressionRewriter(scope, functions, parameters);
  }

  static List<String> names(List<SqlNode> identifiers) {
    return identifiers.stream().map(SqlNodes::name).toList();
  }
}
