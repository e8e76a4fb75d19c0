package io.sluice.core.pattern;

import io.sluice.core.layout.CanonicalText;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the matches of a pattern in each partition. A match is an update. Its row has the time of
 * its last event; with {@code allRows}, each row has its own event's.
 *
 * @param within a match is shorter than this
 * @param showsTimeouts whether a partial match gives a row when its time is up
 * @param measures one for each output field
 */
public record PatternSpec(
    List<Field> input,
    List<Integer> partition,
    Automaton automaton,
    List<Variable> variables,
    Skip skip,
    long within,
    boolean allRows,
    boolean showsTimeouts,
    List<Term> measures,
    List<Field> outputFields)
    implements OperatorSpec {
  public static final long ANY_LENGTH = Long.MAX_VALUE;

  /** A variable with no condition takes any row. */
  public record Variable(String name, @Nullable Formula condition) implements Serializable {}

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new PatternOperator(this, context, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    List<ColumnLineage> output = new ArrayList<>();
    for (Term measure : measures) {
      output.add(
          ColumnLineage.of(
              outputFields.get(output.size()).type(),
              "#" + CanonicalText.digest(measure.describe(rows))));
    }
    List<?> saved =
        trackedTerms().stream()
            .filter(term -> !(term instanceof Term.Current))
            .map(term -> term.describe(rows))
            .toList();
    return StateDescriptor.of("pattern", 1, inputs)
        .with("pattern", automaton.digest(), variables.stream().map(Variable::name).toList())
        .with("columns", rows.columns())
        .with("key", partition)
        .with("terms of DEFINE", saved)
        .with("AFTER MATCH", skip.target(), skip.variables())
        .with("WITHIN", within)
        .with("use of MATCH_NUMBER", numbersMatches())
        .passing(output);
  }

  /** Each copy holds its CTI back for its own rows, so no state can follow on the same shards. */
  @Override
  public Sharding sharding() {
    return Sharding.by(input, partition, column -> Sharding.NO_ORIGIN);
  }

  @Override
  public String explain() {
    return "Match the pattern ("
        + automaton.text
        + ")"
        + (partition.isEmpty() ? "" : " by " + Keys.names(input, partition))
        + (within == ANY_LENGTH ? "" : " within " + within + " ms")
        + (allRows ? ", all rows per match, " : ", one row per match, ")
        + (showsTimeouts ? "with timeouts, " : "")
        + skip.text();
  }

  /** Whether a row that no complete match has yet may still be given. */
  boolean mayGivePartialRows() {
    return allRows || showsTimeouts;
  }

  boolean numbersMatches() {
    return measures.contains(new Term.MatchNumber());
  }

  /** The terms of the conditions that read more than the current row, which attempts follow. */
  List<Term> trackedTerms() {
    return variables.stream()
        .flatMap(variable -> Stream.ofNullable(variable.condition()))
        .filter(condition -> !condition.readsOnlyCurrentColumns())
        .flatMap(condition -> condition.terms().stream())
        .distinct()
        .toList();
  }

  /** The first time that is too late for a match that starts at this one. */
  long expiry(long start) {
    return within == ANY_LENGTH || start > Long.MAX_VALUE - within
        ? Operator.NO_DEADLINE
        : start + within;
  }
}
