package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.spi.ErrorCode;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.MatchOperator;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/**
 * Marks each column and aggregate in DEFINE or MEASURES with the rows that it reads. FIRST, LAST
 * and PREV move down to the columns inside them. The result is for an {@link ExpressionRewriter}.
 */
final class MatchExpressions extends SqlShuttle {
  private static final int MEASURES = -1;
  private static final int HIGHEST_OFFSET = 1000;

  /** A FIRST or a LAST. */
  private record Logical(boolean fromFirst, int offset) {}

  private final MatchPattern pattern;
  private final FromScope scope;
  private final Functions functions;

  /** The variable that is being defined, or {@link #MEASURES}. */
  private final int defined;

  // What stands around the node that is being visited.
  private @Nullable Logical logical;
  private long back;
  private boolean isFinal;
  private boolean inAggregate;

  /** The outermost navigation or aggregate. */
  private @Nullable SqlCall reading;

  /** The variables that the columns inside the outermost navigation or aggregate have named. */
  private @Nullable Set<List<Integer>> named;

  private MatchExpressions(
      MatchPattern pattern, FromScope scope, Functions functions, int defined) {
    this.pattern = pattern;
    this.scope = scope;
    this.functions = functions;
    this.defined = defined;
  }

  static SqlNode measure(
      SqlNode expression, MatchPattern pattern, FromScope scope, Functions functions) {
    return new MatchExpressions(pattern, scope, functions, MEASURES).rewrite(expression);
  }

  static SqlNode condition(
      SqlNode expression,
      int variable,
      MatchPattern pattern,
      FromScope scope,
      Functions functions) {
    return new MatchExpressions(pattern, scope, functions, variable).rewrite(expression);
  }

  /** A column of the current row, even of an empty match. */
  static SqlNode current(SqlNode column) {
    return marker(new MatchOperator.Value(null, 0), column, List.of(column));
  }

  @Override
  public SqlNode visit(SqlIdentifier name) {
    Optional<SqlNode> word = scope.bareWord(name);
    if (word.isPresent() && !mayBeField(name)) {
      return word.get();
    }
    if (name.isStar()) {
      throw SqlNodes.invalid(name, "in MATCH_RECOGNIZE only COUNT takes *; name a column");
    }
    return value(variablesOf(name), name, List.of(withoutVariable(name)));
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    Optional<SqlNode> longer = Shorthands.expand(call, false);
    if (longer.isPresent()) {
      return requireNonNull(longer.get().accept(this));
    }
    if (call.isA(SqlKind.QUERY)) {
      return call;
    }
    if (call.getKind() == SqlKind.DOT || call.getKind() == SqlKind.ARGUMENT_ASSIGNMENT) {
      return call.getOperator()
          .createCall(call.getParserPosition(), rewrite(call.operand(0)), call.operand(1));
    }
    String name = SqlNodes.functionName(call);
    return switch (name) {
      case "RUNNING", "FINAL" -> withSemantics(call, name);
      case "FIRST", "LAST", "PREV" -> navigation(call, name);
      case "CLASSIFIER" -> classifier(call);
      case "MATCH_NUMBER" -> matchNumber(call);
      case "META" -> metadata(call);
      case "NEXT" ->
          throw SqlText.unsupported(
              call.getParserPosition(),
              "NEXT needs rows that have not come yet; add a variable for the later row, and use"
                  + " PREV there");
      case "OVER", "LAG", "LATEST", "HAD_CHANGED", "CHANGED_COL", "IGNORE NULLS", "RESPECT NULLS" ->
          throw SqlText.unsupported(
              call.getParserPosition(),
              name
                  + " cannot stand in MATCH_RECOGNIZE; use PREV, FIRST or LAST, or compute it in a"
                  + " subquery");
      default -> functionOf(call).isPresent() ? aggregate(call) : super.visit(call);
    };
  }

  /** In {@code SUM(A.r * pi)} it is the number, since a field there would be {@code A.pi}. */
  private boolean mayBeField(SqlIdentifier word) {
    return ExpressionRewriter.isPi(word)
        && scope.hasSchemaless()
        && (named == null
            || !SqlNodes.contains(
                reading, part -> part instanceof SqlIdentifier name && !name.isSimple()));
  }

  private SqlNode rewrite(SqlNode expression) {
    return requireNonNull(expression.accept(this));
  }

  private SqlNode withSemantics(SqlCall call, String word) {
    SqlNode operand = call.operand(0);
    if (!(operand instanceof SqlCall inner)
        || !(Set.of("FIRST", "LAST").contains(SqlNodes.functionName(inner))
            || functionOf(inner).isPresent())) {
      throw SqlNodes.invalid(call, word + " can stand only before FIRST, LAST or an aggregate");
    }
    if (word.equals("FINAL") && defined != MEASURES) {
      throw SqlNodes.invalid(
          call, "FINAL cannot stand in DEFINE, where the match is not complete; leave it out");
    }
    isFinal = word.equals("FINAL");
    SqlNode rewritten = rewrite(operand);
    isFinal = false;
    return rewritten;
  }

  private SqlNode navigation(SqlCall call, String name) {
    if (call.operandCount() < 1 || call.operandCount() > 2) {
      throw SqlNodes.invalid(call, "write " + name + "(value [, offset])");
    }
    boolean physical = name.equals("PREV");
    long offset = physical ? 1 : 0;
    if (call.operandCount() == 2) {
      offset = SqlLiterals.count(call.operand(1), 0, "the offset of " + name);
    }
    if (offset > HIGHEST_OFFSET) {
      throw SqlText.error(
          ErrorCode.LIMIT_EXCEEDED,
          call.getParserPosition(),
          "the offset of " + name + " can be at most " + HIGHEST_OFFSET);
    }
    if (!physical && (logical != null || inAggregate)) {
      throw SqlNodes.invalid(call, name + " cannot stand inside FIRST, LAST or an aggregate");
    }
    Logical outerLogical = logical;
    long outerBack = back;
    Set<List<Integer>> outerNamed = named;
    Set<List<Integer>> inside = Objects.requireNonNullElseGet(named, HashSet::new);
    reading = named == null ? call : reading;
    named = inside;
    if (physical) {
      back += offset;
    } else {
      logical = new Logical(name.equals("FIRST"), (int) offset);
    }
    SqlNode rewritten = rewrite(call.operand(0));
    if (onlyOne(inside, call, name).isEmpty()) {
      throw SqlNodes.invalid(call, name + " needs a column to read");
    }
    logical = outerLogical;
    back = outerBack;
    named = outerNamed;
    return rewritten;
  }

  private Optional<AggregateOperator> functionOf(SqlCall call) {
    SqlCall function = call.getKind() == SqlKind.FILTER ? call.operand(0) : call;
    return function.getOperator() instanceof SqlFunction
        ? functions.aggregate(SqlNodes.functionName(function))
        : Optional.empty();
  }

  private SqlNode aggregate(SqlCall written) {
    boolean filtered = written.getKind() == SqlKind.FILTER;
    SqlCall call = filtered ? written.operand(0) : written;
    AggregateOperator function = functionOf(call).orElseThrow();
    if (named != null) {
      throw SqlNodes.invalid(
          call, "an aggregate cannot stand inside PREV, FIRST, LAST or another aggregate");
    }
    Set<List<Integer>> inside = new HashSet<>();
    named = inside;
    reading = written;
    inAggregate = true;
    List<SqlNode> operands = new ArrayList<>();
    for (SqlNode argument : call.getOperandList()) {
      if (function.function() == AggregateKind.COUNT
          && argument instanceof SqlIdentifier star
          && star.isStar()) {
        inside.add(
            star.names.size() == 1
                ? pattern.allVariables()
                : pattern
                    .members(star.names.get(0))
                    .orElseGet(() -> List.of(pattern.variable(star.getComponent(0)))));
      } else {
        operands.add(rewrite(argument));
      }
    }
    operands.add(
        filtered
            ? UseOperator.condition(rewrite(written.operand(1)))
            : SqlLiteral.createBoolean(true, call.getParserPosition()));
    named = null;
    inAggregate = false;
    return marker(
        new MatchOperator.Aggregation(
            function,
            SqlNodes.isDistinct(call),
            onlyOne(inside, call, function.getName()).orElseGet(pattern::allVariables),
            isFinal),
        call,
        operands);
  }

  private SqlNode classifier(SqlCall call) {
    if (back > 0) {
      throw SqlText.unsupported(
          call.getParserPosition(),
          "PREV cannot read CLASSIFIER(), as it may leave the match; write LAST(CLASSIFIER(), 1)");
    }
    // It is that of the rows that the columns beside it name.
    boolean besideColumns = named != null && !named.isEmpty();
    if (inAggregate) {
      return marker(new MatchOperator.Value(null, 0), call, List.of());
    }
    return value(
        besideColumns ? requireNonNull(named).iterator().next() : pattern.allVariables(),
        call,
        List.of());
  }

  private SqlNode matchNumber(SqlCall call) {
    if (defined != MEASURES || inAggregate) {
      throw SqlText.unsupported(
          call.getParserPosition(),
          "MATCH_NUMBER() can stand only in MEASURES, outside aggregates: on a stream a match has"
              + " no number until it is complete");
    }
    return marker(new MatchOperator.MatchNumber(), call, List.of());
  }

  private SqlNode metadata(SqlCall call) {
    if (call.operandCount() != 1 || !(call.operand(0) instanceof SqlIdentifier key)) {
      return call;
    }
    SqlNode column = call.getOperator().createCall(call.getParserPosition(), withoutVariable(key));
    return value(variablesOf(key), call, List.of(column));
  }

  private SqlNode value(List<Integer> variables, SqlNode written, List<SqlNode> operands) {
    if (named != null) {
      named.add(variables);
    }
    Logical place = Objects.requireNonNullElse(logical, new Logical(false, 0));
    boolean current =
        inAggregate || (variables.contains(defined) && !place.fromFirst && place.offset == 0);
    return marker(
        new MatchOperator.Value(
            current
                ? null
                : new MatchOperator.Row(variables, place.fromFirst, place.offset, isFinal),
            back),
        written,
        operands);
  }

  private Optional<List<Integer>> prefix(SqlIdentifier name) {
    return name.names.size() > 1 ? pattern.members(name.names.get(0)) : Optional.empty();
  }

  private List<Integer> variablesOf(SqlIdentifier name) {
    return prefix(name).orElseGet(pattern::allVariables);
  }

  private SqlIdentifier withoutVariable(SqlIdentifier name) {
    return prefix(name).isPresent() ? name.getComponent(1, name.names.size()) : name;
  }

  private static Optional<List<Integer>> onlyOne(
      Set<List<Integer>> variables, SqlCall call, String name) {
    if (variables.size() > 1) {
      throw SqlNodes.invalid(
          call, "all the columns inside " + name + " must be of the same pattern variable");
    }
    return variables.stream().findFirst();
  }

  private static SqlNode marker(
      MatchOperator.Reading reading, SqlNode written, List<SqlNode> operands) {
    SqlParserPos position = written.getParserPosition();
    return new MatchOperator(reading, position).createCall(position, operands);
  }
}
