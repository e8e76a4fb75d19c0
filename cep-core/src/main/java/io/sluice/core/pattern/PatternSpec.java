package io.sluice.core.pattern;

import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the matches of a pattern in each partition. A match is an update. Its row has the time of
 * its last event; with {@code allRows}, each row has its own event's.
 *
 * @param within a match is shorter than this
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
  public boolean usesTime() {
    return true;
  }

  /** Each copy holds its CTI back for its own rows, so no state can follow on the same shards. */
  @Override
  public Sharding sharding() {
    return Sharding.by(input, partition, column -> Sharding.NO_ORIGIN);
  }

  @Override
  public String explain() {
    return "Match a pattern of "
        + variables.stream().map(Variable::name).collect(Collectors.joining(", "))
        + (partition.isEmpty() ? "" : " by " + Keys.names(input, partition))
        + (within == ANY_LENGTH ? "" : " within " + within + " ms")
        + (allRows ? ", all rows per match, " : ", one row per match, ")
        + skip.text();
  }

  boolean numbersMatches() {
    return measures.contains(new Term.MatchNumber());
  }

  /** The first time that is too late for a match that starts at this one. */
  long expiry(long start) {
    return within == ANY_LENGTH || start > Long.MAX_VALUE - within
        ? Operator.NO_DEADLINE
        : start + within;
  }
}
