package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.function.ChangesOperator;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.OutputClause;
import io.sluice.planner.function.OutputOperator;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.statement.InnerChanges;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlStarExclude;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Copies a parsed query into plain SQL that Calcite validates as it is. Parameters become
 * constants, paths become field reads, windows become their bounds, and each {@code *} is told what
 * to leave out. The copy keeps the positions, so errors still point into the user's text.
 */
final class QueryRewriter {

  private final StreamCatalog catalog;
  private final SourceNames known;
  private final FromRewriter sources;
  private final Functions functions;
  private final Parameters parameters;

  private final QueryHints hints = new QueryHints();

  /** A schemaless stream's columns are known only once the whole query has been read. */
  private final List<Runnable> starExpansions = new ArrayList<>();

  private final boolean finite;

  /** The scopes around the subquery that is being rewritten, innermost first. */
  private final Deque<FromScope> enclosing = new ArrayDeque<>();

  private Optional<OutputClause> output = Optional.empty();
  private boolean namesChanges;
  private boolean aggregatesOutermost;
  private boolean distinctUpdates;

  QueryRewriter(StreamCatalog catalog, Functions functions, Parameters parameters, boolean finite) {
    this.finite = finite;
    this.catalog = catalog;
    this.known = new SourceNames(catalog, hints);
    this.sources = new FromRewriter(known, functions, parameters, this::query);
    this.functions = functions;
    this.parameters = parameters;
  }

  /** A derived stream's query is not {@code outermost}, as it is read by another. */
  SqlNode rewrite(SqlNode query, boolean outermost) {
    namesChanges = InnerChanges.areNamedIn(query);
    SqlNode rewritten =
        query(query, outermost ? QueryPosition.OUTERMOST : QueryPosition.ELSEWHERE).node();
    starExpansions.forEach(Runnable::run);
    return rewritten;
  }

  /** One for the query of a derived stream that this query reads. */
  QueryRewriter another() {
    return new QueryRewriter(catalog, functions, Parameters.of(List.of()), finite);
  }

  /** The streams that the query names. */
  List<StreamTable> tables() {
    return known.tables();
  }

  boolean isFinite() {
    return finite;
  }

  Algebra algebra(RelNode root) {
    return new Algebra(
        root, hints.stateTtl(), hints.emitEvery(), output, aggregatesOutermost, distinctUpdates);
  }

  private FromScope newScope() {
    return newScope(Optional.empty());
  }

  /** The REPLAY hint of a SELECT holds for the subqueries in its expressions too. */
  private FromScope newScope(Optional<Long> replay) {
    return new FromScope(
        enclosing.peek(),
        (query, around) -> known.replaying(replay, () -> subquery(query, around)),
        finite);
  }

  private Rewritten subquery(SqlNode query, FromScope around) {
    if (!finite && !enclosing.isEmpty()) {
      throw SqlText.unsupported(
          query.getParserPosition(),
          "on a stream, a subquery in an expression cannot have another one; write a join in its"
              + " FROM, or let it read a derived stream that has the other");
    }
    enclosing.push(around);
    Rewritten rewritten = query(query, QueryPosition.ELSEWHERE);
    enclosing.pop();
    return rewritten;
  }

  private Rewritten query(SqlNode query, QueryPosition place) {
    Optional<OutputClause> clause = OutputCalls.clauseOf(query);
    if (clause.isPresent() && (place != QueryPosition.OUTERMOST || namesChanges)) {
      return thinned(query, clause.get());
    }
    output = clause.or(() -> output);
    if (namesChanges
        && InnerChanges.areGivenBy(query instanceof SqlOrderBy ordered ? ordered.query : query)) {
      return changes(query);
    }
    return asWritten(query, place);
  }

  /** An IRSTREAM as a subquery whose first column is {@code _op}. */
  private Rewritten changes(SqlNode query) {
    SqlParserPos position = query.getParserPosition();
    if (finite) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "A stream that is derived from the _op of an IRSTREAM has no history; write SELECT"
              + " STREAM");
    }
    Rewritten rows = asWritten(query, QueryPosition.OUTERMOST);
    SqlSelect select = SqlNodes.selectAll(rows.node(), position);
    String name = ChangeSelectionSpec.OPERATION.name();
    select
        .getSelectList()
        .add(
            0,
            SqlNodes.alias(
                UseOperator.argument(SqlLiteral.createNull(position), DataType.STRING), name));
    select.setWhere(new ChangesOperator(aggregatesOutermost, distinctUpdates).createCall(position));
    aggregatesOutermost = false;
    distinctUpdates = false;
    return new Rewritten(select, Stream.concat(Stream.of(name), rows.names().stream()).toList());
  }

  /** An inner SELECT with an output clause, as a subquery. */
  private Rewritten thinned(SqlNode query, OutputClause clause) {
    OutputCalls.checkInner(query, clause, finite);
    Rewritten rows = asWritten(query, QueryPosition.OUTERMOST);
    SqlSelect select =
        SqlNodes.selectAll(OutputCalls.keepingOrder(rows.node()), query.getParserPosition());
    select.setWhere(
        new OutputOperator(clause, aggregatesOutermost, distinctUpdates)
            .createCall(query.getParserPosition()));
    aggregatesOutermost = false;
    distinctUpdates = false;
    return new Rewritten(select, rows.names());
  }

  private Rewritten asWritten(SqlNode query, QueryPosition place) {
    SqlParserPos position = query.getParserPosition();
    if (query instanceof SqlSelect select) {
      return select(select, SqlNodeList.EMPTY, place);
    }
    if (query instanceof SqlOrderBy ordered) {
      return ordered(ordered, place);
    }
    if (query instanceof SqlWith with) {
      return with(with, place);
    }
    SqlCall call = (SqlCall) query;
    if (query.getKind() == SqlKind.EXPLICIT_TABLE) {
      return query(SqlNodes.selectAll(call.operand(0), position), place);
    }
    if (query.getKind() == SqlKind.VALUES) {
      return new Rewritten(
          call.getOperator()
              .createCall(
                  position,
                  call.getOperandList().stream()
                      .map(new ExpressionRewriter(newScope(), functions, parameters)::rewrite)
                      .toList()),
          List.of());
    }
    List<Rewritten> sides =
        call.getOperandList().stream().map(side -> query(side, QueryPosition.ELSEWHERE)).toList();
    return new Rewritten(
        call.getOperator().createCall(position, sides.stream().map(Rewritten::node).toList()),
        sides.get(0).names());
  }

  private Rewritten ordered(SqlOrderBy ordered, QueryPosition place) {
    SqlParserPos position = ordered.getParserPosition();
    if (ordered.query instanceof SqlWith with) {
      // The order may read what the last SELECT reads.
      SqlNode last =
          new SqlOrderBy(position, with.body, ordered.orderList, ordered.offset, ordered.fetch);
      return with(new SqlWith(with.getParserPosition(), with.withList, last), place);
    }
    Rewritten body;
    SqlNodeList order;
    if (ordered.query instanceof SqlSelect select) {
      body = select(select, ordered.orderList, place);
      order = requireNonNull(((SqlSelect) body.node()).getOrderList());
      ((SqlSelect) body.node()).setOrderBy(null);
    } else if (ordered.query instanceof SqlOrderBy) {
      return ordered(
          new SqlOrderBy(
              position,
              SqlNodes.selectAll(ordered.query, position),
              ordered.orderList,
              ordered.offset,
              ordered.fetch),
          place);
    } else {
      body = query(ordered.query, place);
      SetOperands.nameColumnsApart(body.node());
      order = new ExpressionRewriter(newScope(), functions, parameters).visit(ordered.orderList);
    }
    return body.as(
        new SqlOrderBy(
            position,
            body.node(),
            order,
            parameters.bindCount(ordered.offset),
            parameters.bindCount(ordered.fetch)));
  }

  private Rewritten with(SqlWith with, QueryPosition place) {
    SqlNodeList items = new SqlNodeList(with.withList.getParserPosition());
    SqlNode main = with.body instanceof SqlOrderBy ordered ? ordered.query : with.body;
    Optional<Long> replay =
        main instanceof SqlSelect select
            ? new QueryHints().read(select.getHints())
            : Optional.empty();
    for (SqlNode node : with.withList) {
      SqlWithItem item = (SqlWithItem) node;
      if (item.recursive.booleanValue() && !finite) {
        throw SqlText.unsupported(
            item.getParserPosition(), "WITH RECURSIVE cannot run on a stream");
      }
      boolean recurs = item.recursive.booleanValue() && item.query.getKind() == SqlKind.UNION;
      Rewritten query =
          known.replaying(
              replay,
              () ->
                  recurs
                      ? recursion(item)
                      : query(
                          item.query,
                          item.columnList == null ? QueryPosition.FROM : QueryPosition.ELSEWHERE));
      items.add(
          new SqlWithItem(
              item.getParserPosition(),
              item.name,
              item.columnList,
              query.node(),
              SqlLiteral.createBoolean(recurs, item.getParserPosition())));
      known.enterWith(
          new FromScope.Item(
              item.name.getSimple(),
              query.schemaless(),
              item.columnList == null ? query.names() : FromRewriter.names(item.columnList)));
    }
    Rewritten body = query(with.body, place);
    items.forEach(unused -> known.leaveWith());
    return body.as(new SqlWith(with.getParserPosition(), items, body.node()));
  }

  private Rewritten recursion(SqlWithItem item) {
    List<String> names =
        item.columnList == null
            ? query(((SqlCall) item.query).operand(0), QueryPosition.ELSEWHERE).names()
            : FromRewriter.names(item.columnList);
    known.enterWith(new FromScope.Item(item.name.getSimple(), null, names));
    Rewritten union = query(item.query, QueryPosition.ELSEWHERE);
    known.leaveWith();
    SetOperands.widenText(((SqlCall) union.node()).operand(0));
    return union;
  }

  private Rewritten select(SqlSelect written, SqlNodeList writtenOrder, QueryPosition place) {
    TagIndexes indexes = new TagIndexes(written.getFrom());
    SqlSelect select = (SqlSelect) indexes.shift(written);
    SqlNodeList order = (SqlNodeList) indexes.shift(writtenOrder);
    Optional<Long> replay = hints.read(select.getHints());
    FromScope scope = newScope(replay);
    SqlNode from =
        select.getFrom() == null
            ? null
            : known.replaying(replay, () -> sources.from(requireNonNull(select.getFrom()), scope));
    SelectRewriter clauses =
        new SelectRewriter(select, scope, functions, parameters, sources.newId());
    if (scope.hasUnidirectional()
        && clauses.hasAggregates()
        && Objects.requireNonNullElse(select.getGroup(), SqlNodeList.EMPTY).stream()
            .noneMatch(GroupWindow::isEntry)) {
      throw SqlText.unsupported(
          select.getParserPosition(),
          "an aggregate over a UNIDIRECTIONAL join has two meanings; for the partners of each event"
              + " write a subquery, as in (SELECT COUNT(*) FROM b#length(3) WHERE b.k = a.k), and"
              + " for all pairs so far put the join in a SELECT in FROM");
    }
    boolean outermost = place == QueryPosition.OUTERMOST;
    aggregatesOutermost |= outermost && clauses.hasAggregates();
    distinctUpdates |= outermost && clauses.isDistinctByUpdate() && select.isDistinct();
    // The fields of a schemaless stream are read through a subquery's *, though it shows only the
    // document.
    boolean passesFields =
        place == QueryPosition.FROM
            && scope.items().size() == 1
            && scope.items().get(0).isSchemaless()
            && clauses.passesFields();
    Predicate<String> leftOut =
        name -> !passesFields || clauses.explicitNames().stream().anyMatch(name::equalsIgnoreCase);
    return new Rewritten(
        clauses.build(from, order, outermost, star -> star(star, scope, leftOut)),
        clauses.names(),
        passesFields ? scope.items().get(0).table() : null);
  }

  private SqlNode star(SqlIdentifier star, FromScope scope, Predicate<String> leftOut) {
    SqlParserPos position = star.getParserPosition();
    SqlNodeList hidden = new SqlNodeList(position);
    for (FromScope.Item item : scope.starred(star)) {
      starExpansions.add(
          () ->
              scope.hiddenNames(item).stream()
                  .filter(leftOut)
                  .forEach(
                      name ->
                          hidden.add(new SqlIdentifier(List.of(item.alias(), name), position))));
    }
    return new SqlStarExclude(position, star, hidden);
  }
}
