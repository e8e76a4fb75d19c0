package io.sluice.planner.analysis;

import io.sluice.core.spi.SluiceException;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.MatchDefinition;
import io.sluice.planner.function.RowtimeOperator;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlStarExclude;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Copies a MATCH_RECOGNIZE into a SELECT of its columns, with a {@link MatchDefinition} for WHERE.
 * Calcite's own handling plans PREV wrongly and minds the letter case of variables.
 */
final class MatchRewriter {
  private final SqlMatchRecognize match;
  private final SqlParserPos position;
  private final FromScope inner;
  private final Functions functions;
  private final ExpressionRewriter expressions;
  private final MatchPattern pattern;
  private final MatchDefinition.Shape shape;
  private final SqlNodeList columns;

  /** The input's columns that stand ahead of the measures, and so not among the rest. */
  private final SqlNodeList moved;

  /** The input is to be added to {@code inner} before {@link #rewrite} is called. */
  MatchRewriter(
      SqlMatchRecognize match, FromScope inner, Functions functions, Parameters parameters) {
    this.match = match;
    this.inner = inner;
    this.functions = functions;
    position = match.getParserPosition();
    expressions = new ExpressionRewriter(inner, functions, parameters);
    pattern = new MatchPattern(match);
    shape = pattern.shape();
    columns = new SqlNodeList(position);
    moved = new SqlNodeList(position);
  }

  /** Also adds the result to the scope of the query around it. */
  SqlNode rewrite(SqlNode input, int id, String alias, List<String> columnNames, FromScope scope) {
    List<SqlNode> operands = new ArrayList<>();
    Optional<SqlIdentifier> order = order();
    operands.add(
        order
            .map(expressions::rewrite)
            .orElseGet(() -> RowtimeOperator.INSTANCE.createCall(position)));
    for (SqlNode key : match.getPartitionList()) {
      SqlIdentifier name = column(key, "PARTITION BY");
      operands.add(expressions.rewrite(name));
      lead(name);
    }
    if (shape.allRows()) {
      order.filter(name -> !hasColumn(SqlNodes.name(name))).ifPresent(this::lead);
    }
    operands.addAll(conditions());
    int leading = columns.size();
    match.getMeasureList().forEach(measure -> addMeasure((SqlCall) measure));

    List<String> names = columns.stream().map(SqlNodes::name).toList();
    FromScope.Item result = new FromScope.Item(alias, null, names);
    if (shape.allRows()) {
      result = addOtherColumns(alias, names, leading);
    } else if (columns.isEmpty()) {
      throw SqlNodes.invalid(
          match, "ONE ROW PER MATCH has no column to give; add MEASURES or PARTITION BY");
    }
    scope.add(columnNames.isEmpty() ? result : new FromScope.Item(alias, null, columnNames));

    SqlSelect select = SqlNodes.selectAll(input, position);
    select.setSelectList(columns);
    select.setWhere(new MatchDefinition(id, shape, position).createCall(position, operands));
    return select;
  }

  /** With no ORDER BY, the stream's own order is meant. */
  private Optional<SqlIdentifier> order() {
    SqlNodeList order = match.getOrderList();
    if (order.size() > 1 || !order.stream().allMatch(SqlIdentifier.class::isInstance)) {
      throw SqlText.unsupported(
          order.getParserPosition(),
          "MATCH_RECOGNIZE on a stream takes one column in ORDER BY, its time, ascending; ties are"
              + " taken as they arrived");
    }
    return order.stream().map(SqlIdentifier.class::cast).findFirst();
  }

  private static SqlIdentifier column(SqlNode node, String clause) {
    if (node instanceof SqlIdentifier name && !name.isStar()) {
      return name;
    }
    throw SqlNodes.invalid(
        node, clause + " of MATCH_RECOGNIZE takes columns; compute this in a subquery");
  }

  private void lead(SqlIdentifier name) {
    add(MatchExpressions.current(name), SqlNodes.name(name), name);
    if (expressions.rewrite(name) instanceof SqlIdentifier column) {
      moved.add(column);
    }
  }

  private void addMeasure(SqlCall measure) {
    add(
        MatchExpressions.measure(measure.operand(0), pattern, inner, functions),
        SqlNodes.name(measure),
        measure);
  }

  private void add(SqlNode marked, String name, SqlNode written) {
    if (hasColumn(name)) {
      throw twice(written, name);
    }
    columns.add(SqlNodes.alias(expressions.rewrite(marked), name));
  }

  private boolean hasColumn(String name) {
    return columns.stream().map(SqlNodes::name).anyMatch(name::equalsIgnoreCase);
  }

  /** As with a window, the input's hidden columns stay, and stay hidden. */
  private FromScope.Item addOtherColumns(String alias, List<String> names, int leading) {
    FromScope.Item input = inner.items().get(0);
    for (int column = leading; column < names.size(); column++) {
      if (input.has(names.get(column))) {
        throw twice(match.getMeasureList().get(column - leading), names.get(column));
      }
    }
    columns.add(new SqlStarExclude(position, SqlIdentifier.star(position), moved));
    return new FromScope.Item(
        alias,
        input.table(),
        Stream.concat(names.stream().filter(name -> !input.has(name)), input.added().stream())
            .toList());
  }

  private List<SqlNode> conditions() {
    Map<Integer, SqlNode> defined = new HashMap<>();
    for (SqlNode node : match.getPatternDefList()) {
      SqlCall definition = (SqlCall) node;
      int variable = pattern.variable(definition.operand(1));
      SqlNode marked =
          MatchExpressions.condition(definition.operand(0), variable, pattern, inner, functions);
      if (defined.put(variable, UseOperator.condition(expressions.rewrite(marked))) != null) {
        throw SqlNodes.invalid(
            definition,
            shape.variables().get(variable) + " is defined twice; join the conditions with AND");
      }
    }
    return pattern.allVariables().stream()
        .map(variable -> defined.getOrDefault(variable, SqlLiteral.createBoolean(true, position)))
        .toList();
  }

  private static SluiceException twice(SqlNode at, String name) {
    return SqlNodes.invalid(
        at, "MATCH_RECOGNIZE would give two columns named '" + name + "'; rename one");
  }
}
