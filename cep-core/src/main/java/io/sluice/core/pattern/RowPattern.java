package io.sluice.core.pattern;

import java.util.List;
import java.util.stream.Collectors;

/** A regular expression over rows. Variables are numbered from 0. */
public sealed interface RowPattern {
  /** The pattern as SQL spells it, given the names of the variables. */
  default String explain(List<String> names) {
    if (this instanceof Variable variable) {
      return names.get(variable.number);
    }
    if (this instanceof Sequence sequence) {
      return join(sequence.parts, " ", names);
    }
    if (this instanceof Choice choice) {
      return "(" + join(choice.options, " | ", names) + ")";
    }
    if (this instanceof Permutation permutation) {
      return "PERMUTE(" + join(permutation.parts, ", ", names) + ")";
    }
    if (this instanceof Repetition round) {
      String body = round.body.explain(names);
      boolean compound = round.body instanceof Sequence || round.body instanceof Repetition;
      return (compound ? "(" + body + ")" : body) + round.quantifier() + (round.greedy ? "" : "?");
    }
    return "{- " + ((Exclusion) this).body.explain(names) + " -}";
  }

  private static String join(List<RowPattern> parts, String separator, List<String> names) {
    return parts.stream().map(part -> part.explain(names)).collect(Collectors.joining(separator));
  }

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

    private String quantifier() {
      String bounds = least == most ? "" + least : least + "," + (most == UNBOUNDED ? "" : most);
      return switch (bounds) {
        case "0," -> "*";
        case "1," -> "+";
        case "0,1" -> "?";
        default -> "{" + bounds + "}";
      };
    }
  }
}
