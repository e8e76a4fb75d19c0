package io.sluice.core.pattern;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.layout.Lineage;
import java.io.Serializable;
import java.util.List;

/** A value that a condition or a measure reads from a match. */
public sealed interface Term extends Serializable {
  /** In the place of a column: the name of the variable that the row is matched to. */
  int CLASSIFIER = -1;

  /** Whether it sees the whole match, and not only the rows up to the current one. */
  default boolean isFinal() {
    return false;
  }

  /** What it reads, for the description of saved state. */
  default List<?> describe(Lineage rows) {
    if (this instanceof Navigation term) {
      return List.of("row", term.variables, term.fromFirst, term.offset, term.column, isFinal());
    }
    if (this instanceof Aggregate term) {
      return List.of(term.call.describe(term.arguments.describe(rows)), term.variables, isFinal());
    }
    return this instanceof Current term ? List.of("current", term.column) : List.of("match number");
  }

  /** A column of the current row, which for an empty match is the row at which it was found. */
  record Current(int column) implements Term {}

  /** A column of one of the rows of some variables, counted from their first or their last. */
  record Navigation(
      List<Integer> variables, boolean fromFirst, int offset, int column, boolean isFinal)
      implements Term {}

  /**
   * An aggregate of the rows of some variables.
   *
   * @param arguments computes the call's input from the current row
   */
  record Aggregate(List<Integer> variables, AggregateCall call, Formula arguments, boolean isFinal)
      implements Term {}

  /** The number of the match in its partition, from 1. */
  record MatchNumber() implements Term {}
}
