package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.analysis.WriteShape.Action;
import io.sluice.planner.analysis.WriteShape.Value;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.function.FunctionTrait;
import io.sluice.planner.function.Functions;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statement.Statement;
import io.sluice.planner.statement.Statement.MergeClause;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Makes the {@link WriteShape} of a statement. Its queries are built of the statement's own nodes,
 * so their errors point into the user's text.
 */
public final class WriteRewriter {
  /** The expressions of a long INSERT are shared out, as a SELECT has a limit on its columns. */
  private static final int EXPRESSIONS_PER_QUERY = 500;

  private static final SqlParserPos NOWHERE = SqlParserPos.ZERO;

  /** No user would write this name. */
  private static final String MATCHED = "#matched";

  /** The name of a query after USING that has none, as errors show it. */
  private static final String UNNAMED_SOURCE = "USING (...)";

  private final Statement.Write statement;
  private final WriteShape.Targets targets;
  private final Functions functions;
  private final StreamSchema target;
  private final List<Action> actions = new ArrayList<>();
  private final List<SqlLiteral> literals = new ArrayList<>();
  private final List<SqlNode> items = new ArrayList<>();
  private List<Field> columns;

  public WriteRewriter(Statement.Write statement, WriteShape.Targets targets, Functions functions) {
    this.statement = statement;
    this.targets = targets;
    this.functions = functions;
    this.target = targets.require(statement);
    this.columns = target.columns();
  }

  /** The function gives the names of a query's columns, which a schemaless stream takes. */
  public WriteShape rewrite(Function<QuerySyntax, List<String>> labels) {
    List<QuerySyntax> queries;
    if (statement instanceof Statement.Insert insert) {
      queries = insert(insert);
    } else if (statement instanceof Statement.InsertSelect insert) {
      queries = List.of(insertSelect(insert, labels));
    } else if (statement instanceof Statement.Update update) {
      selectOldRow(update.target());
      actions.add(update(update.target(), update.assignments(), UnaryOperator.identity()));
      queries = List.of(select(items, from(update.target()), update.where()));
    } else if (statement instanceof Statement.Delete delete) {
      selectOldRow(delete.target());
      actions.add(new Action(true, List.of()));
      queries = List.of(select(items, from(delete.target()), delete.where()));
    } else {
      queries = List.of(merge((Statement.Merge) statement, labels));
    }
    return new WriteShape(statement, target, columns, actions, literals, queries);
  }

  private List<QuerySyntax> insert(Statement.Insert insert) {
    List<Field> named = named(insert.columns());
    int[] places = placesAmong(named);
    insert.rows().forEach(row -> actions.add(insert(named, places, row, UnaryOperator.identity())));
    return Lists.partition(items, EXPRESSIONS_PER_QUERY).stream()
        .map(part -> select(part, null, null))
        .toList();
  }

  private QuerySyntax insertSelect(
      Statement.InsertSelect insert, Function<QuerySyntax, List<String>> labels) {
    List<Field> named =
        named(
            insert.columns().isEmpty() && target.isSchemaless()
                ? labels.apply(insert.query())
                : insert.columns());
    actions.add(
        new Action(
            false,
            Arrays.stream(placesAmong(named))
                .mapToObj(place -> place < 0 ? Value.DEFAULT : new Value.Selected(place))
                .toList()));
    return insert.query();
  }

  /** A stream is given only the columns that an INSERT names. */
  private List<Field> named(List<String> names) {
    List<Field> named = targets.columns(names, target);
    if (target.storedTable().isEmpty()) {
      columns = named;
    }
    return named;
  }

  private int[] placesAmong(List<Field> named) {
    return columns.stream().mapToInt(named::indexOf).toArray();
  }

  private Action insert(
      List<Field> named, int[] places, SqlNodeList row, UnaryOperator<SqlNode> guard) {
    if (!row.isEmpty() && row.size() != named.size()) {
      throw SqlNodes.invalid(
          row,
          "this row has %d values, but the INSERT takes %d: %s"
              .formatted(
                  row.size(),
                  named.size(),
                  named.stream().map(Field::name).collect(Collectors.joining(", "))));
    }
    List<Value> values = new ArrayList<>(places.length);
    for (int place : places) {
      values.add(place < 0 || row.isEmpty() ? Value.DEFAULT : value(row.get(place), guard));
    }
    return new Action(false, values);
  }

  private Action update(
      Statement.Target table,
      List<Statement.Assignment> assignments,
      UnaryOperator<SqlNode> guard) {
    List<Value> values = new ArrayList<>();
    columns.forEach(unused -> values.add(new Value.Selected(values.size())));
    BitSet assigned = new BitSet();
    for (Statement.Assignment assignment : assignments) {
      int column = columnOf(assignment.column(), table);
      if (assigned.get(column)) {
        throw SqlNodes.invalid(
            assignment.column(), "the column '" + columns.get(column).name() + "' is set twice");
      }
      assigned.set(column);
      values.set(column, value(assignment.value(), guard));
    }
    return new Action(true, values);
  }

  private int columnOf(SqlIdentifier name, Statement.Target table) {
    if (name.isStar()
        || (!name.isSimple()
            && (name.names.size() > 2 || !name.names.get(0).equalsIgnoreCase(aliasOf(table))))) {
      throw SqlNodes.invalid(name, "SET takes a whole column of " + aliasOf(table));
    }
    try {
      return columns.indexOf(targets.columns(List.of(Util.last(name.names)), target).get(0));
    } catch (SluiceException e) {
      throw SqlText.error(e.code(), name.getParserPosition(), e.getMessage());
    }
  }

  /** The source is joined to the table, and each clause's values are computed only for its rows. */
  private QuerySyntax merge(Statement.Merge merge, Function<QuerySyntax, List<String>> labels) {
    Statement.Target table = merge.target();
    SqlNode source =
        merge.source().isA(SqlKind.QUERY)
            ? SqlNodes.alias(merge.source(), UNNAMED_SOURCE)
            : merge.source();
    List<MergeClause> clauses = merge.clauses();
    if (!clauses.stream().allMatch(MergeClause.ThenInsert.class::isInstance)) {
      selectOldRow(table);
    }
    boolean inserts = clauses.stream().anyMatch(MergeClause.ThenInsert.class::isInstance);
    Optional<String> neverNull =
        target.storedTable().orElseThrow().columns().stream()
            .filter(TableSchema.Column::notNull)
            .map(column -> column.field().name())
            .findFirst();
    SqlNode marker = inserts ? column(table, neverNull.orElse(MATCHED)) : null;
    List<SqlNode> tests = new ArrayList<>();
    for (MergeClause written : clauses) {
      MergeClause clause =
          written instanceof MergeClause.ThenInsert insert
              ? ofSource(insert, source, aliasOf(table), labels)
              : written;
      tests.add(test(clause, marker));
      UnaryOperator<SqlNode> guard =
          value ->
              choose(
                  tests,
                  index -> index == tests.size() - 1 ? value : SqlLiteral.createNull(NOWHERE));
      if (clause instanceof MergeClause.ThenInsert insert) {
        List<Field> named = named(insert.columns());
        actions.add(insert(named, placesAmong(named), insert.values(), guard));
      } else if (clause instanceof MergeClause.ThenUpdate update) {
        actions.add(update(table, update.assignments(), guard));
      } else {
        actions.add(new Action(true, List.of()));
      }
    }
    var unused = selected(choose(tests, WriteRewriter::number));
    SqlNode join =
        new SqlJoin(
            merge.on().getParserPosition(),
            source,
            SqlLiteral.createBoolean(false, NOWHERE),
            (inserts ? JoinType.LEFT : JoinType.INNER).symbol(NOWHERE),
            inserts && neverNull.isEmpty() ? marked(table) : from(table),
            JoinConditionType.ON.symbol(NOWHERE),
            merge.on());
    return select(items, join, null);
  }

  /** An INSERT has no row of the table, whose columns would all read as NULL. */
  private MergeClause ofSource(
      MergeClause.ThenInsert insert,
      SqlNode source,
      String table,
      Function<QuerySyntax, List<String>> labels) {
    String sourceName =
        source.getKind() == SqlKind.AS || source instanceof SqlIdentifier
            ? SqlNodes.name(source)
            : null;
    SqlShuttle qualifying =
        new SqlShuttle() {
          @Override
          public SqlNode visit(SqlIdentifier name) {
            String first = name.names.get(0);
            if (!name.isSimple() && first.equalsIgnoreCase(sourceName)) {
              return name;
            }
            if (!name.isSimple() && first.equalsIgnoreCase(table)) {
              throw SqlNodes.invalid(
                  name,
                  "WHEN NOT MATCHED has no row of " + table + "; read the source after USING");
            }
            // A name that both sides have means the source's.
            return sourceName != null
                    && columns.stream().anyMatch(column -> column.name().equalsIgnoreCase(first))
                ? new SqlIdentifier(
                    Stream.concat(Stream.of(sourceName), name.names.stream()).toList(),
                    name.getParserPosition())
                : name;
          }

          @Override
          public @Nullable SqlNode visit(SqlCall call) {
            if (call.isA(SqlKind.QUERY)) {
              // Only the validator knows which names are its own, so that sees it without the
              // table.
              SqlNode exists =
                  SqlStdOperatorTable.EXISTS.createCall(
                      call.getParserPosition(), SqlNodes.copy(call));
              var unused = labels.apply(select(List.of(exists), SqlNodes.copy(source), null));
              return call;
            }
            // The name after a dot is a field's.
            return call.getKind() == SqlKind.DOT ? call : super.visit(call);
          }
        };
    SqlNode condition = insert.condition();
    return new MergeClause.ThenInsert(
        condition == null ? null : condition.accept(qualifying),
        insert.columns(),
        (SqlNodeList) requireNonNull(insert.values().accept(qualifying)));
  }

  /** The marker is NULL where the source's row has no partner; with none, every row has one. */
  private SqlNode test(MergeClause clause, @Nullable SqlNode marker) {
    SqlNode side =
        marker == null
            ? SqlLiteral.createBoolean(true, NOWHERE)
            : (clause instanceof MergeClause.ThenInsert
                    ? SqlStdOperatorTable.IS_NULL
                    : SqlStdOperatorTable.IS_NOT_NULL)
                .createCall(NOWHERE, marker);
    SqlNode condition = clause.condition();
    if (condition == null) {
      return side;
    }
    refuseAggregates(condition);
    // The condition is computed once for each value, and must come out the same each time.
    if (SqlNodes.contains(
        condition,
        part ->
            part instanceof SqlCall call
                && FunctionTrait.RANDOM.isOf(SqlNodes.functionName(call)))) {
      throw SqlText.unsupported(
          condition.getParserPosition(),
          "the condition of a WHEN cannot draw random numbers; select them in the query after"
              + " USING");
    }
    return SqlStdOperatorTable.AND.createCall(condition.getParserPosition(), side, condition);
  }

  /** A CASE that gives the result of the first test that holds. */
  private static SqlNode choose(List<SqlNode> tests, IntFunction<SqlNode> results) {
    return new SqlCase(
        NOWHERE,
        null,
        new SqlNodeList(tests, NOWHERE),
        new SqlNodeList(IntStream.range(0, tests.size()).mapToObj(results).toList(), NOWHERE),
        SqlLiteral.createNull(NOWHERE));
  }

  /** A table whose columns may all be NULL, with one more that never is. */
  private static SqlNode marked(Statement.Target table) {
    SqlSelect rows = SqlNodes.selectAll(table.table(), table.table().getParserPosition());
    rows.getSelectList().add(SqlNodes.alias(SqlLiteral.createBoolean(true, NOWHERE), MATCHED));
    return SqlNodes.alias(rows, aliasOf(table));
  }

  private Value value(SqlNode node, UnaryOperator<SqlNode> guard) {
    if (node instanceof SqlDynamicParam parameter) {
      return new Value.Parameter(parameter.getIndex());
    }
    if (node instanceof SqlLiteral literal && InsertedValues.needsNoPlan(literal)) {
      literals.add(literal);
      return new Value.Literal(literals.size() - 1);
    }
    if (node.getKind() == SqlKind.DEFAULT) {
      return Value.DEFAULT;
    }
    if (InsertedValues.hasMembers(node)) {
      List<Value> members =
          ((SqlCall) node).getOperandList().stream().map(member -> value(member, guard)).toList();
      if (members.contains(Value.DEFAULT)) {
        throw SqlNodes.invalid(node, "DEFAULT stands for a whole column");
      }
      return new Value.Members(members);
    }
    refuseAggregates(node);
    return selected(node instanceof SqlIdentifier ? node : guard.apply(node));
  }

  private Value selected(SqlNode expression) {
    if (expression instanceof SqlIdentifier name && name.isStar()) {
      throw SqlNodes.invalid(name, "this must be a single value");
    }
    items.add(SqlNodes.alias(expression, "#" + (items.size() + 1)));
    return new Value.Selected(items.size() - 1);
  }

  /**
   * An aggregate would make the SELECT give a row for each group, and a LAG would follow the order
   * of storage. A subquery has its own.
   */
  private void refuseAggregates(@Nullable SqlNode node) {
    if (node instanceof SqlNodeList list) {
      list.forEach(this::refuseAggregates);
    } else if (node instanceof SqlCall call && !call.isA(SqlKind.QUERY)) {
      if (call.getKind() == SqlKind.OVER
          || AnalyticRewriter.NAMES.contains(SqlNodes.functionName(call))
          || functions.aggregate(call.getOperator().getName()).isPresent()) {
        throw SqlNodes.invalid(
            call,
            "an aggregate, OVER or other function of several rows cannot stand here; put it in a"
                + " subquery");
      }
      call.getOperandList().forEach(this::refuseAggregates);
    }
  }

  private void selectOldRow(Statement.Target table) {
    columns.forEach(column -> items.add(column(table, column.name())));
  }

  private QuerySyntax select(
      List<SqlNode> values, @Nullable SqlNode from, @Nullable SqlNode where) {
    SqlSelect select =
        SqlNodes.selectAll(from, (from == null ? values.get(0) : from).getParserPosition());
    select.setSelectList(new SqlNodeList(values, NOWHERE));
    refuseAggregates(where);
    select.setWhere(where);
    return new QuerySyntax(select, "", null, statement.parameterCount());
  }

  private static SqlNode from(Statement.Target table) {
    return SqlNodes.alias(table.table(), aliasOf(table));
  }

  private static SqlNode column(Statement.Target table, String name) {
    return new SqlIdentifier(List.of(aliasOf(table), name), table.table().getParserPosition());
  }

  private static String aliasOf(Statement.Target table) {
    return SqlNodes.name(Objects.requireNonNullElse(table.alias(), table.table()));
  }

  private static SqlNode number(int value) {
    return SqlLiteral.createExactNumeric(Integer.toString(value), NOWHERE);
  }
}
