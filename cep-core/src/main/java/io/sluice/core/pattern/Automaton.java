package io.sluice.core.pattern;

import io.sluice.core.layout.CanonicalText;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * A compiled {@link RowPattern}. Each state but the start takes one row for one variable. Its
 * successors are in order of preference, and ending the match is preferred to none of them.
 */
public final class Automaton implements Serializable {
  static final int START = 0;

  private static final long serialVersionUID = 1;

  /** The pattern as SQL spells it. */
  final String text;

  final int[] variables;
  final boolean[] excluded;
  final boolean[] accepts;
  final int[][] successors;

  Automaton(int states, String text) {
    this.text = text;
    variables = new int[states];
    excluded = new boolean[states];
    accepts = new boolean[states];
    successors = new int[states][];
  }

  /** Throws if the pattern is too large. */
  public static Automaton of(RowPattern pattern, List<String> names) {
    return new AutomatonCompiler().compile(pattern, names);
  }

  /** Differs for automata in which the number of a state, which is saved, means something else. */
  public String digest() {
    return CanonicalText.digest(
        IntStream.range(0, accepts.length)
            .mapToObj(
                state ->
                    List.of(
                        variables[state],
                        excluded[state],
                        accepts[state],
                        Arrays.stream(successors[state]).boxed().toList()))
            .toList());
  }

  /** Whether every match has a last row, which is of one of these variables. */
  public boolean alwaysEndsIn(List<Integer> wanted) {
    return !accepts[START]
        && IntStream.range(1, accepts.length)
            .allMatch(state -> !accepts[state] || wanted.contains(variables[state]));
  }

  /** Whether the row that the skip names is the first of every match that has rows. */
  public boolean neverMovesOn(Skip skip) {
    IntPredicate named = state -> skip.variables().contains(variables[state]);
    return Arrays.stream(successors[START]).allMatch(named)
        && switch (skip.target()) {
          case FIRST -> true;
          case LAST ->
              Arrays.stream(successors).skip(1).flatMapToInt(Arrays::stream).noneMatch(named);
          case PAST_LAST_ROW, NEXT_ROW -> false;
        };
  }
}
