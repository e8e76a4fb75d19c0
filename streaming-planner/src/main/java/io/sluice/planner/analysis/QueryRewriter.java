package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.function.Functions;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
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

  private final FromRewriter sources;
  private final Functions functions;
  private final Parameters parameters;

  private final QueryHints hints = new QueryHints();

  /** A schemaless stream's columns are known only once the whole query has been read. */
  private final List<Runnable> starExpansions = new ArrayList<>();

  private boolean aggregatesOutermost;
  private boolean distinctUpdates;

  QueryRewriter(StreamCatalog catalog, Functions functions, Parameters parameters) {
    this.sources = new FromRewriter(catalog, functions, parameters, this::query);
    this.functions = functions;
    this.parameters = parameters;
  }

  /** A derived stream's query is not {@code outermost}, as it is read by another. */
  SqlNode rewrite(SqlNode query, boolean outermost) {
    SqlNode rewritten = query(query, outermost ? Place.OUTERMOST : Place.ELSEWHERE).node();
    starExpansions.forEach(Runnable::run);
    return rewritten;
  }

  /** The streams that the query names. */
  List<StreamTable> tables() {
    return sources.tables();
  }

  Algebra algebra(RelNode root) {
    return new Algebra(
        root, hints.stateTtl(), hints.emitEvery(), aggregatesOutermost, distinctUpdates);
  }

  private Rewritten query(SqlNode query, Place place) {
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
                      .map(new ExpressionRewriter(new FromScope(), functions, parameters)::rewrite)
                      .toList()),
          List.of());
    }
    List<Rewritten> sides =
        call.getOperandList().stream().map(side -> query(side, Place.ELSEWHERE)).toList();
    return new Rewritten(
        call.getOperator().createCall(position, sides.stream().map(Rewritten::node).toList()),
        sides.get(0).names());
  }

  private Rewritten ordered(SqlOrderBy ordered, Place place) {
    Rewritten body =
        ordered.query instanceof SqlSelect select
            ? select(select, ordered.orderList, place)
            : query(ordered.query, place);
    SqlNodeList order = ordered.orderList;
    if (body.node() instanceof SqlSelect select) {
      order = requireNonNull(select.getOrderList());
      select.setOrderBy(null);
    }
    return body.as(
        new SqlOrderBy(
            ordered.getParserPosition(),
            body.node(),
            order,
            parameters.bindCount(ordered.offset),
            parameters.bindCount(ordered.fetch)));
  }

  private Rewritten with(SqlWith with, Place place) {
    SqlNodeList items = new SqlNodeList(with.withList.getParserPosition());
    for (SqlNode node : with.withList) {
      SqlWithItem item = (SqlWithItem) node;
      if (item.recursive.booleanValue()) {
        throw SqlText.unsupported(
            item.getParserPosition(), "WITH RECURSIVE cannot run on a stream");
      }
      Rewritten query = query(item.query, item.columnList == null ? Place.FROM : Place.ELSEWHERE);
      items.add(
          new SqlWithItem(
              item.getParserPosition(), item.name, item.columnList, query.node(), item.recursive));
      sources.enterWith(
          new FromScope.Item(
              item.name.getSimple(),
              query.schemaless(),
              item.columnList == null ? query.names() : FromRewriter.names(item.columnList)));
    }
    Rewritten body = query(with.body, place);
    items.forEach(unused -> sources.leaveWith());
    return body.as(new SqlWith(with.getParserPosition(), items, body.node()));
  }

  private Rewritten select(SqlSelect select, SqlNodeList order, Place place) {
    Optional<Long> replay = hints.read(select.getHints());
    FromScope scope = new FromScope();
    SqlNode from =
        select.getFrom() == null
            ? null
            : sources.replaying(
                replay, () -> sources.from(requireNonNull(select.getFrom()), scope));
    SelectRewriter clauses =
        new SelectRewriter(select, scope, functions, parameters, sources.newId());
    boolean outermost = place == Place.OUTERMOST;
    aggregatesOutermost |= outermost && clauses.hasAggregates();
    distinctUpdates |= outermost && scope.hasDataWindow() && select.isDistinct();
    // The fields of a schemaless stream are read through a subquery's *, though it shows only the
    // document.
    boolean passesFields =
        place == Place.FROM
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
              item.hiddenNames().stream()
                  .filter(leftOut)
                  .forEach(
                      name ->
                          hidden.add(new SqlIdentifier(List.of(item.alias(), name), position))));
    }
    return new SqlStarExclude(position, star, hidden);
  }
}
