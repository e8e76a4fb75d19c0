package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.pattern.Automaton;
import io.sluice.core.pattern.PatternSpec;
import io.sluice.core.pattern.RowPattern;
import io.sluice.core.pattern.Skip;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.function.MatchDefinition;
import io.sluice.planner.statement.PatternSyntax;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;

/** Reads the PATTERN, SUBSET and AFTER MATCH of a MATCH_RECOGNIZE, and knows its variables. */
final class MatchPattern {
  private final SqlMatchRecognize match;
  private final List<String> names = new ArrayList<>();

  /** The variables that each variable or subset stands for. */
  private final Map<String, List<Integer>> members = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final Automaton automaton;

  MatchPattern(SqlMatchRecognize match) {
    this.match = match;
    if (match.getStrictStart().booleanValue() || match.getStrictEnd().booleanValue()) {
      throw SqlText.unsupported(
          match.getPattern().getParserPosition(),
          "the anchors ^ and $ cannot run on a stream, which has no first or last row; leave them"
              + " out");
    }
    RowPattern pattern = pattern(match.getPattern());
    try {
      automaton = Automaton.of(pattern, names);
    } catch (SluiceException e) {
      throw SqlText.error(e.code(), match.getPattern().getParserPosition(), e.getMessage());
    }
    match.getSubsetList().forEach(subset -> addSubset((SqlCall) subset));
  }

  MatchDefinition.Shape shape() {
    SqlLiteral within = match.getInterval();
    SqlLiteral rows = match.getRowsPerMatch();
    boolean showsTimeouts = rows instanceof PatternSyntax.TimeoutMatches;
    if (showsTimeouts && within == null) {
      throw SqlNodes.invalid(match, "SHOW TIMEOUT MATCHES needs WITHIN after the PATTERN");
    }
    return new MatchDefinition.Shape(
        automaton,
        List.copyOf(names),
        skip(),
        within == null ? PatternSpec.ANY_LENGTH : SqlLiterals.length(within, "WITHIN"),
        rows != null && rows.getValue() == SqlMatchRecognize.RowsPerMatchOption.ALL_ROWS,
        showsTimeouts);
  }

  List<Integer> allVariables() {
    return IntStream.range(0, names.size()).boxed().toList();
  }

  /** Nothing if the name is neither a variable nor a subset. */
  Optional<List<Integer>> members(String name) {
    return Optional.ofNullable(members.get(name));
  }

  /** The number of a variable that the PATTERN has. */
  int variable(SqlNode name) {
    return IntStream.range(0, names.size())
        .filter(
            variable ->
                name instanceof SqlIdentifier word
                    && word.isSimple()
                    && word.getSimple().equalsIgnoreCase(names.get(variable)))
        .findFirst()
        .orElseThrow(
            () ->
                SqlNodes.invalid(
                    name,
                    "'%s' is no variable of the PATTERN, which has %s"
                        .formatted(name, String.join(", ", names))));
  }

  private RowPattern pattern(SqlNode node) {
    if (node instanceof SqlIdentifier name) {
      if (members.putIfAbsent(name.getSimple(), List.of(names.size())) == null) {
        names.add(name.getSimple());
      }
      return new RowPattern.Variable(requireNonNull(members.get(name.getSimple())).get(0));
    }
    SqlCall call = (SqlCall) node;
    if (call.getKind() == SqlKind.PATTERN_QUANTIFIER) {
      return repetition(call);
    }
    List<RowPattern> parts = call.getOperandList().stream().map(this::pattern).toList();
    return switch (call.getKind()) {
      case PATTERN_ALTER -> new RowPattern.Choice(parts);
      case PATTERN_PERMUTE -> new RowPattern.Permutation(parts);
      case PATTERN_EXCLUDED -> new RowPattern.Exclusion(parts.get(0));
      default -> new RowPattern.Sequence(parts);
    };
  }

  private RowPattern repetition(SqlCall call) {
    long least = bound(call.operand(1), 0);
    long most = bound(call.operand(2), RowPattern.Repetition.UNBOUNDED);
    if (most < least) {
      throw SqlNodes.invalid(
          call,
          "the quantifier {%d,%d} has its lower bound above its upper".formatted(least, most));
    }
    SqlLiteral reluctant = call.operand(3);
    return new RowPattern.Repetition(
        pattern(call.operand(0)), least, most, !reluctant.booleanValue());
  }

  /** The parser writes -1 for a bound that is left out. */
  private static long bound(SqlNumericLiteral written, long otherwise) {
    return written.toValue().equals("-1")
        ? otherwise
        : SqlLiterals.count(written, 0, "the bound of a quantifier");
  }

  private void addSubset(SqlCall subset) {
    SqlNodeList listed = subset.operand(1);
    String name = SqlNodes.name(subset.operand(0));
    List<Integer> variables = listed.stream().map(this::variable).distinct().sorted().toList();
    if (members.putIfAbsent(name, variables) != null) {
      throw SqlNodes.invalid(subset, "the SUBSET '" + name + "' needs a name of its own");
    }
  }

  private Skip skip() {
    SqlNode after = match.getAfter();
    if (!(after instanceof SqlCall call)) {
      return after instanceof SqlLiteral option
              && option.getValue() == SqlMatchRecognize.AfterOption.SKIP_TO_NEXT_ROW
          ? new Skip(Skip.Target.NEXT_ROW, List.of(), "SKIP TO NEXT ROW")
          : new Skip(Skip.Target.PAST_LAST_ROW, List.of(), "SKIP PAST LAST ROW");
    }
    SqlIdentifier name = call.operand(0);
    Skip skip =
        new Skip(
            call.getKind() == SqlKind.SKIP_TO_FIRST ? Skip.Target.FIRST : Skip.Target.LAST,
            members(name.getSimple()).orElseGet(() -> List.of(variable(name))),
            call.getOperator().getName() + " " + name.getSimple());
    if (automaton.neverMovesOn(skip)) {
      throw SqlNodes.invalid(
          call,
          skip.text()
              + " names the first row of the match, which would be found again for ever; write SKIP"
              + " TO NEXT ROW");
    }
    return skip;
  }
}
