package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.DataType;
import io.sluice.planner.function.ArgumentType;
import io.sluice.planner.function.ArrayOperator;
import io.sluice.planner.function.BuiltInFunctions;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.SeriesOperator;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.TimestampString;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Copies the expressions of one SELECT, resolving what Calcite cannot: see {@link QueryRewriter}.
 */
final class ExpressionRewriter extends SqlShuttle {
  private static final Set<String> FIRST_NOT_NULL = Set.of("COALESCE", "IFNULL", "NVL");
  private static final Set<SqlKind> LOGICAL = EnumSet.of(SqlKind.AND, SqlKind.OR, SqlKind.NOT);

  private final FromScope scope;
  private final Functions functions;
  private final Parameters parameters;
  private final OverRewriter aggregates;
  private final SelectAliases aliases;
  private final @Nullable GroupWindow window;

  /** For expressions that stand outside a SELECT's own clauses. */
  ExpressionRewriter(FromScope scope, Functions functions, Parameters parameters) {
    this(scope, functions, parameters, SqlNodeList.EMPTY, null, SelectAliases.NONE);
  }

  ExpressionRewriter(
      FromScope scope,
      Functions functions,
      Parameters parameters,
      SqlNodeList namedWindows,
      @Nullable GroupWindow window,
      SelectAliases aliases) {
    this.aliases = aliases;
    this.scope = scope;
    this.functions = functions;
    this.parameters = parameters;
    this.window = window;
    this.aggregates = new OverRewriter(this, scope, functions, namedWindows);
  }

  SqlNode rewrite(SqlNode expression) {
    return requireNonNull(expression.accept(this));
  }

  @Nullable SqlNode rewriteIfPresent(@Nullable SqlNode expression) {
    return expression == null ? null : rewrite(expression);
  }

  @Nullable SqlNode condition(@Nullable SqlNode expression) {
    return expression == null ? null : UseOperator.condition(rewrite(expression));
  }

  /** An aggregate's argument, which reads single rows. */
  SqlNode aggregated(SqlNode argument) {
    return aliases.in(SelectAliases.Place.CONDITION, () -> rewrite(argument));
  }

  @Override
  public SqlNode visit(SqlIdentifier name) {
    return scope
        .bareWord(name)
        .map(
            word ->
                isPi(name)
                    ? SelectAliases.fieldOr(scope, name.getSimple(), word, name.getParserPosition())
                    : word)
        .or(() -> aliases.expand(name))
        .orElseGet(() -> scope.resolve(name));
  }

  static boolean isPi(SqlNode node) {
    return node instanceof SqlIdentifier name
        && name.isSimple()
        && name.getSimple().equalsIgnoreCase("pi");
  }

  @Override
  public SqlNode visit(SqlDynamicParam parameter) {
    return parameters.bind(parameter);
  }

  @Override
  public SqlNode visit(SqlLiteral literal) {
    Optional<SqlNode> lifted = parameters.lift(literal);
    if (lifted.isPresent()) {
      return lifted.get();
    }
    return SqlLiterals.instant(literal)
        .<SqlNode>map(
            millis ->
                SqlLiteral.createTimestamp(
                    SqlTypeName.TIMESTAMP,
                    TimestampString.fromMillisSinceEpoch(millis),
                    3,
                    literal.getParserPosition()))
        .orElse(literal);
  }

  @Override
  public SqlNodeList visit(SqlNodeList list) {
    SqlNodeList copy = new SqlNodeList(list.getParserPosition());
    list.forEach(node -> copy.add(rewriteIfPresent(node)));
    return copy;
  }

  @Override
  public SqlNode visit(SqlCall call) {
    Planning.check();
    SqlParserPos position = call.getParserPosition();
    if (call.isA(SqlKind.QUERY)) {
      return scope.subquery(call).node();
    }
    if (GroupWindow.isEntry(call)) {
      throw SqlNodes.invalid(
          call, "a window can stand only directly in GROUP BY, or in FROM TABLE(...)");
    }
    if (GroupWindow.isBound(call)) {
      if (window == null) {
        throw SqlNodes.invalid(
            call,
            SqlNodes.functionName(call)
                + "(...) needs a window in GROUP BY; a window in FROM has the columns window_start"
                + " and window_end");
      }
      return window.bound(call);
    }
    Optional<SqlNode> byColumns = RowComparisons.expand(call);
    if (byColumns.isPresent()) {
      RowComparisons.admit(byColumns.get());
      return rewrite(byColumns.get());
    }
    Optional<SqlNode> aggregate =
        Shorthands.expand(call, scope.isFinite())
            .or(() -> SortedAggregates.expand(call, functions, scope.isFinite()))
            .map(this::rewrite)
            .or(() -> aggregates.rewrite(call));
    if (aggregate.isPresent()) {
      return aggregate.get();
    }
    if (call.getKind() == SqlKind.AS || call.getKind() == SqlKind.ARGUMENT_ASSIGNMENT) {
      return call.getOperator().createCall(position, rewrite(call.operand(0)), call.operand(1));
    }
    if (call.getKind() == SqlKind.DOT && call.operand(1) instanceof SqlIdentifier field) {
      return new FieldOperator(field.getSimple(), field.getParserPosition())
          .createCall(position, rewrite(call.operand(0)));
    }
    if (call.getOperator() instanceof SqlQuantifyOperator quantifier
        && call.operand(1) instanceof SqlNodeList values
        && values.size() == 1
        && !(values.get(0) instanceof SqlLiteral)) {
      return new ArrayOperator.Quantified(quantifier, position)
          .createCall(position, rewrite(call.operand(0)), rewrite(values.get(0)));
    }
    SqlOperator operator = call.getOperator();
    if (operator instanceof SqlUnresolvedFunction) {
      if (operator.getName().equalsIgnoreCase("meta")) {
        return scope.metadata(call);
      }
      operator = functions.resolve(operator.getName()).orElse(operator);
    }
    Optional<SqlNode> series =
        operator instanceof SqlUnresolvedFunction || operator instanceof SeriesOperator
            ? SeriesCalls.rewrite(call, this)
            : Optional.empty();
    if (series.isPresent()) {
      return series.get();
    }
    if (operator instanceof SqlUnresolvedFunction
        && !BuiltInFunctions.isBuiltIn(operator.getName())) {
      throw SqlText.invalid(
          position,
          "there is no function '%s'; %s"
              .formatted(operator.getName(), functions.advice(operator.getName())));
    }
    if (call instanceof SqlCase choice && choice.getValueOperand() == null) {
      SqlNodeList tests = new SqlNodeList(choice.getWhenOperands().getParserPosition());
      choice.getWhenOperands().forEach(test -> tests.add(condition(test)));
      List<SqlNode> results = new ArrayList<>(choice.getThenOperands());
      results.add(
          Objects.requireNonNullElse(choice.getElseOperand(), SqlLiteral.createNull(position)));
      results = parameters.typedByOthers(results).stream().map(this::rewrite).toList();
      return new SqlCase(
          position,
          null,
          tests,
          new SqlNodeList(Util.skipLast(results), choice.getThenOperands().getParserPosition()),
          Util.last(results));
    }
    SqlCall typed =
        FIRST_NOT_NULL.contains(SqlNodes.functionName(call))
            ? call.getOperator()
                .createCall(
                    call.getFunctionQuantifier(),
                    position,
                    parameters.typedByOthers(call.getOperandList()))
            : call;
    List<@Nullable SqlNode> operands = new ArrayList<>();
    for (SqlNode operand : call.getOperandList()) {
      operands.add(operand == null ? null : operand(typed, operator, operands.size()));
    }
    return SelectAliases.withFieldsAsSent(
        operator.createCall(call.getFunctionQuantifier(), position, operands));
  }

  private SqlNode operand(SqlCall call, SqlOperator operator, int index) {
    SqlNode operand = rewrite(call.operand(index));
    if (call.isA(LOGICAL) || (operator.getKind() == SqlKind.IF && index == 0)) {
      return UseOperator.condition(operand);
    }
    if (isPi(call.operand(index))
        && scope.bareWord(call.operand(index)).isPresent()
        && (call.isA(SqlKind.BINARY_ARITHMETIC) || call.isA(EnumSet.of(SqlKind.MINUS_PREFIX)))) {
      // A formula has the same type whether or not an event can have the field.
      return UseOperator.argument(operand, DataType.FLOAT);
    }
    boolean binary = call.operandCount() == 2;
    boolean shifted =
        binary
            && call.isA(EnumSet.of(SqlKind.PLUS, SqlKind.MINUS))
            && isInterval(call.operand(1 - index));
    boolean rounded =
        binary
            && index == 0
            && (operator.getKind() == SqlKind.FLOOR || operator.getKind() == SqlKind.CEIL);
    if (!rounded
        && BuiltInFunctions.parameter(operator, index) == ArgumentType.NUMBER
        && SqlUtil.isNullLiteral(operand, false)) {
      return UseOperator.argument(operand, DataType.BIGINT);
    }
    Optional<DataType> wanted =
        shifted || rounded
            ? Optional.of(DataType.DATETIME)
            : BuiltInFunctions.parameter(operator, index).type();
    return wanted.map(type -> UseOperator.argument(operand, type)).orElse(operand);
  }

  static boolean isInterval(SqlNode node) {
    return node instanceof SqlIntervalLiteral || node.getKind() == SqlKind.INTERVAL;
  }
}
