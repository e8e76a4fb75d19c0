package io.sluice.core.pattern;

import java.util.List;

/** A regular expression over rows. Variables are numbered from 0. */
public sealed interface RowPattern {
  /** One row that meets the variable's condition. */
  record Variable(int number) implements RowPattern {}

  /** The parts, one after the other. */
  record Sequence(List<RowPattern> parts) implements RowPattern {}

  /** One of the options; an earlier one is preferred. */
  record Choice(List<RowPattern> options) implements RowPattern {}

  /** The parts in any order; the orders are preferred as a dictionary would list them. */
  record Permutation(List<RowPattern> parts) implements RowPattern {}

  /** Rows that are matched, but that ALL ROWS PER MATCH leaves out. */
  record Exclusion(RowPattern body) implements RowPattern {}

  /** Beyond {@code least}, a round that takes no row is the last. */
  record Repetition(RowPattern body, long least, long most, boolean greedy) implements RowPattern {
    public static final long UNBOUNDED = Long.MAX_VALUE;
  }
}
