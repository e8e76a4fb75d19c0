package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.planner.function.EachWindowOperator;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.RowtimeOperator;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.function.WrittenOrder;
import io.sluice.planner.statement.InnerChanges;
import io.sluice.planner.statement.OutputSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Copies the clauses of one SELECT whose FROM has been rewritten; see {@link QueryRewriter}. */
final class SelectRewriter {
  private final SqlSelect select;
  private final FromScope scope;
  private final SelectAliases aliases;
  private final ExpressionRewriter withAliases;

  /** For the clauses whose aliases Calcite resolves. */
  private final ExpressionRewriter expressions;

  private final List<SqlNode> items = new ArrayList<>();
  private final List<SqlNode> groups = new ArrayList<>();
  private final List<SqlNode> conditions = new ArrayList<>();
  private final @Nullable GroupWindow window;
  private @Nullable SqlNode having;

  SelectRewriter(
      SqlSelect select, FromScope scope, Functions functions, Parameters parameters, int windowId) {
    this.select = select;
    this.scope = scope;
    List<SqlNode> written =
        new ArrayList<>(Objects.requireNonNullElse(select.getGroup(), SqlNodeList.EMPTY));
    SqlNode fill =
        !written.isEmpty() && FillClause.is(Util.last(written))
            ? written.remove(written.size() - 1)
            : null;
    this.window = GroupWindow.find(written, windowId);
    boolean hasKeys =
        window == null ? !written.isEmpty() : !window.isEkuiper() && written.size() > 1;
    this.aliases =
        new SelectAliases(
            scope, hasKeys ? SelectAliases.Place.GROUPED : SelectAliases.Place.COLUMN);
    this.withAliases =
        new ExpressionRewriter(
            scope, functions, parameters, select.getWindowList(), window, aliases);
    this.expressions =
        new ExpressionRewriter(
            scope, functions, parameters, select.getWindowList(), window, SelectAliases.NONE);
    RepeatedLabels labels = new RepeatedLabels();
    SelectItems.expand(select.getSelectList(), scope, functions)
        .forEach(item -> items.add(labels.apart(item(item))));
    written.stream()
        .filter(group -> !GroupWindow.isEntry(group))
        .map(group -> aliases.in(SelectAliases.Place.KEY, () -> withAliases.rewrite(group)))
        .forEach(groups::add);
    if (scope.hasSpellings()) {
      items.replaceAll(new KeySpellings(groups)::respellItem);
    }
    having = afterGrouping(expressions.condition(select.getHaving()));
    if (fill != null) {
      SqlNode marker = FillClause.condition((SqlCall) fill, scope, expressions);
      having =
          having == null
              ? marker
              : SqlStdOperatorTable.AND.createCall(having.getParserPosition(), marker, having);
    }
    aliases.dropTestedConstants(select.getWhere());
    aliases
        .in(
            SelectAliases.Place.CONDITION,
            () -> Optional.ofNullable(withAliases.condition(select.getWhere())))
        .ifPresent(conditions::add);
  }

  boolean hasAggregates() {
    return Stream.concat(items.stream(), Stream.ofNullable(having))
            .anyMatch(UngroupedColumns::containsAggregate)
        // An output clause goes by the groups, even if nothing is computed for them.
        || (OutputSyntax.find(select).isPresent() && window == null && !groups.isEmpty());
  }

  /** Whether the outermost SELECT's DISTINCT is Esper's, which is left to the translator. */
  boolean isDistinctByUpdate() {
    return scope.hasDataWindow() || OutputSyntax.find(select).isPresent();
  }

  /** The names of the columns that the SELECT gives. */
  List<String> names() {
    return items.stream()
        .flatMap(
            item ->
                isStar(item)
                    ? scope.starred((SqlIdentifier) item).stream()
                        .flatMap(from -> from.names().stream())
                    : Stream.of(SqlNodes.name(item)))
        .toList();
  }

  /**
   * The outermost SELECT may have plain columns beside aggregates, and then gives a row for each
   * event.
   */
  SqlSelect build(
      @Nullable SqlNode from,
      SqlNodeList order,
      boolean outermost,
      Function<SqlIdentifier, SqlNode> stars) {
    boolean aggregates = hasAggregates();
    if (!scope.shared().isEmpty()) {
      expandStars();
    }
    if (window != null
        ? window.isEkuiper() && aggregates
        : outermost && aggregates && !groupsByWindow()) {
      admitUngroupedColumns();
    }
    if (window != null) {
      openWindow(window, aggregates);
    } else if (outermost && !aggregates && scope.hasDataWindow()) {
      giveEveryRow();
    }
    SqlParserPos position = select.getParserPosition();
    return new SqlSelect(
        position,
        outermost && isDistinctByUpdate() ? null : keywords(),
        SqlNodeList.of(
            position,
            items.stream()
                .map(item -> isStar(item) ? stars.apply((SqlIdentifier) item) : item)
                .collect(Collectors.toList())),
        from,
        SqlNodes.allOf(conditions),
        groups.isEmpty() ? null : SqlNodeList.of(position, groups),
        WrittenOrder.keep(having),
        null,
        afterGrouping(expressions.condition(select.getQualify())),
        order(order, aggregates),
        null,
        null,
        null);
  }

  /** Such a clause means an alias, a key or a DISTINCT column however it spells the name. */
  private @Nullable SqlNode afterGrouping(@Nullable SqlNode clause) {
    if (clause == null || !scope.hasSpellings()) {
      return clause;
    }
    List<SqlNode> keys = new ArrayList<>();
    select.getSelectList().stream()
        .filter(item -> item.getKind() == SqlKind.AS)
        .forEach(item -> keys.add(((SqlCall) item).operand(1)));
    keys.addAll(select.isDistinct() ? items.stream().map(SqlUtil::stripAs).toList() : groups);
    return new KeySpellings(keys).respell(clause);
  }

  private SqlNodeList keywords() {
    return new SqlNodeList(
        select.<SqlNodeList>operand(0).stream()
            .filter(keyword -> !InnerChanges.isKeyword(keyword))
            .toList(),
        select.getParserPosition());
  }

  /** On a stream, eKuiper sorts the rows of each window. */
  private SqlNodeList order(SqlNodeList written, boolean aggregates) {
    SqlNodeList order = new SqlNodeList(written.getParserPosition());
    written.forEach(
        key ->
            order.add(
                namesAnItem(key)
                    ? SqlNodes.copy(key)
                    : requireNonNull(afterGrouping(expressions.rewrite(key)))));
    if (order.isEmpty() || window == null || !window.isEkuiper()) {
      return order;
    }
    if (aggregates) {
      Stream<SqlNode> names =
          items.stream()
              .map(item -> new SqlIdentifier(SqlNodes.name(item), item.getParserPosition()));
      order.replaceAll(
          new UngroupedColumns(Stream.concat(groups.stream(), names).toList(), true)::admit);
    }
    if (!scope.isFinite()) {
      order.add(
          0,
          EachWindowOperator.INSTANCE.createCall(
              order.getParserPosition(), window.definition().bound(true)));
    }
    return order;
  }

  /** In ORDER BY an alias hides whatever else has its name. */
  private boolean namesAnItem(SqlNode key) {
    return SortKeySyntax.of(key).value() instanceof SqlIdentifier name
        && name.isSimple()
        && items.stream()
            .anyMatch(
                item ->
                    item.getKind() == SqlKind.AS
                        && SqlNodes.name(item).equalsIgnoreCase(name.getSimple()));
  }

  /** Whether its one {@code *} can hand a schemaless stream's fields on to the query around it. */
  boolean passesFields() {
    return !select.isDistinct()
        && !hasAggregates()
        && groups.isEmpty()
        && scope.shared().isEmpty()
        && items.stream().filter(SelectRewriter::isStar).count() == 1;
  }

  /** The names of the columns that are not from a {@code *}. */
  List<String> explicitNames() {
    return items.stream().filter(item -> !isStar(item)).map(SqlNodes::name).toList();
  }

  private SqlNode item(SqlNode item) {
    ExpressionRewriter rewriter = aliases.renamesField(item) ? expressions : withAliases;
    SqlNode rewritten = rewriter.rewrite(item);
    if (item.getKind() == SqlKind.AS && !isKeyField(item, rewritten)) {
      aliases.add((SqlCall) item, rewritten, rewriter);
    }
    return item instanceof SqlIdentifier
            && !(rewritten instanceof SqlIdentifier
                && SqlNodes.name(rewritten).equals(SqlNodes.name(item)))
        ? SqlNodes.alias(rewritten, SqlNodes.name(item))
        : rewritten;
  }

  /**
   * Whether GROUP BY has the item's alias as a schemaless field. It would gain nothing from
   * grouping by an item that is an aggregate, or follows from its other keys.
   */
  private boolean isKeyField(SqlNode item, SqlNode rewritten) {
    List<SqlNode> keys = Objects.requireNonNullElse(select.getGroup(), SqlNodeList.EMPTY);
    return scope.hasSchemaless()
        && keys.stream()
            .anyMatch(
                key ->
                    key instanceof SqlIdentifier name
                        && name.isSimple()
                        && name.getSimple().equalsIgnoreCase(SqlNodes.name(item)))
        && (UngroupedColumns.containsAggregate(rewritten)
            || UngroupedColumns.followsFrom(SqlUtil.stripAs(item), keys));
  }

  private void openWindow(GroupWindow open, boolean aggregates) {
    SqlParserPos position = open.call().getParserPosition();
    if (open.isEkuiper()) {
      List<SqlNode> cuts = new ArrayList<>();
      open.conditions()
          .forEach(condition -> cuts.add(UseOperator.condition(withAliases.aggregated(condition))));
      open.partition().forEach(key -> cuts.add(withAliases.aggregated(key)));
      conditions.add(
          0, open.definition().opening(RowtimeOperator.INSTANCE.createCall(position), cuts));
    } else {
      // Calcite's sessions are those of each group.
      List<SqlNode> partition =
          open.isSession()
              ? groups.stream()
                  // Empty brackets group by nothing.
                  .filter(group -> !SqlNodeList.isEmptyList(group))
                  .map(this::groupedExpression)
                  .map(SqlNodes::copy)
                  .toList()
              : List.of();
      conditions.add(
          open.definition()
              .opening(
                  aliases.in(
                      SelectAliases.Place.KEY, () -> withAliases.rewrite(open.call().operand(0))),
                  partition));
    }
    if (open.filter() != null) {
      conditions.add(0, UseOperator.condition(withAliases.aggregated(open.filter())));
    }
    if (open.isEkuiper() && !aggregates) {
      giveEveryRow();
    } else {
      groups.add(open.definition().bound(false));
      groups.add(open.definition().bound(true));
    }
  }

  /** In eKuiper and Esper, GROUP BY with no aggregate groups nothing. */
  private void giveEveryRow() {
    groups.clear();
    aliases
        .in(
            SelectAliases.Place.CONDITION,
            () -> Optional.ofNullable(withAliases.condition(select.getHaving())))
        .ifPresent(conditions::add);
    having = null;
  }

  private void expandStars() {
    List<SqlNode> expanded =
        items.stream()
            .flatMap(
                item ->
                    isStar(item) ? scope.expand((SqlIdentifier) item).stream() : Stream.of(item))
            .toList();
    items.clear();
    items.addAll(expanded);
  }

  private void admitUngroupedColumns() {
    expandStars();
    List<SqlNode> grouped =
        Stream.concat(groups.stream(), groups.stream().map(this::groupedExpression)).toList();
    UngroupedColumns inItems = new UngroupedColumns(grouped, window != null);
    if (having != null) {
      Stream<SqlNode> aliases =
          items.stream()
              .filter(item -> item.getKind() == SqlKind.AS)
              .map(item -> ((SqlCall) item).operand(1));
      having =
          new UngroupedColumns(Stream.concat(grouped.stream(), aliases).toList(), window != null)
              .admit(having);
    }
    items.replaceAll(
        item -> SqlNodes.alias(inItems.admit(SqlUtil.stripAs(item)), SqlNodes.name(item)));
  }

  /** What an entry of GROUP BY stands for, if it is a position in the select list. */
  private SqlNode groupedExpression(SqlNode group) {
    for (int index = 0; index < items.size(); index++) {
      SqlNode item = items.get(index);
      boolean byPosition =
          group instanceof SqlNumericLiteral number
              && number.toValue().equals(String.valueOf(index + 1));
      if (byPosition) {
        return SqlUtil.stripAs(item);
      }
    }
    return group;
  }

  private boolean groupsByWindow() {
    return groups.stream()
        .map(this::groupedExpression)
        .anyMatch(
            group ->
                group instanceof SqlIdentifier
                    && WindowCall.BOUNDS.contains(SqlNodes.name(group).toLowerCase(Locale.ROOT)));
  }

  private static boolean isStar(SqlNode item) {
    return item instanceof SqlIdentifier name && name.isStar();
  }
}
