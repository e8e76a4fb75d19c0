package io.sluice.core.pattern;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Writes a pattern out as a graph, and then finds for each row the rows that may follow it. */
final class AutomatonCompiler {
  private static final int MOST_ELEMENTS = 20_000;
  private static final int MOST_STEPS = 1_000_000;
  private static final int ACCEPT = 0;

  private sealed interface Node {}

  private record Accept() implements Node {}

  private record Row(int state, int variable, boolean excluded, int next) implements Node {}

  private record Fork(int preferred, int other) implements Node {}

  private record RoundStart(int next) implements Node {}

  private record RoundEnd(int again, int exit) implements Node {}

  /** A node, reached inside this many rounds that have yet to take a row. */
  private record Visit(int node, int emptyRounds) {}

  private final List<Node> nodes = new ArrayList<>(List.of(new Accept()));
  private final List<Row> rows = new ArrayList<>();
  private int elements;
  private int steps;

  Automaton compile(RowPattern pattern, List<String> names) {
    int entry = write(pattern, false, ACCEPT);
    Automaton automaton = new Automaton(rows.size() + 1, pattern.explain(names));
    link(automaton, Automaton.START, entry);
    for (Row row : rows) {
      automaton.variables[row.state] = row.variable;
      automaton.excluded[row.state] = row.excluded;
      link(automaton, row.state, row.next);
    }
    return automaton;
  }

  /** Returns the node that matches the pattern and then goes on to {@code next}. */
  private int write(RowPattern pattern, boolean excluded, int next) {
    if (++elements > MOST_ELEMENTS) {
      throw tooLarge();
    }
    if (pattern instanceof RowPattern.Variable variable) {
      Row row = new Row(rows.size() + 1, variable.number(), excluded, next);
      rows.add(row);
      return add(row);
    }
    if (pattern instanceof RowPattern.Sequence sequence) {
      int entry = next;
      for (int part = sequence.parts().size() - 1; part >= 0; part--) {
        entry = write(sequence.parts().get(part), excluded, entry);
      }
      return entry;
    }
    if (pattern instanceof RowPattern.Choice choice) {
      return choose(choice.options().stream().map(option -> write(option, excluded, next)));
    }
    if (pattern instanceof RowPattern.Permutation permutation) {
      return permute(List.of(), permutation.parts(), excluded, next);
    }
    return pattern instanceof RowPattern.Exclusion exclusion
        ? write(exclusion.body(), true, next)
        : repeat((RowPattern.Repetition) pattern, excluded, next);
  }

  private int choose(Stream<Integer> entries) {
    return entries.reduce((preferred, other) -> add(new Fork(preferred, other))).orElseThrow();
  }

  /** Each order is written whole, as every way to match one is preferred to the next order. */
  private int permute(List<RowPattern> placed, List<RowPattern> left, boolean excluded, int next) {
    if (left.isEmpty()) {
      return write(new RowPattern.Sequence(placed), excluded, next);
    }
    List<Integer> entries = new ArrayList<>();
    for (int part = 0; part < left.size(); part++) {
      List<RowPattern> rest = new ArrayList<>(left);
      List<RowPattern> longer = new ArrayList<>(placed);
      longer.add(rest.remove(part));
      entries.add(permute(longer, rest, excluded, next));
    }
    return choose(entries.stream());
  }

  private int repeat(RowPattern.Repetition repetition, boolean excluded, int next) {
    boolean endless = repetition.most() == RowPattern.Repetition.UNBOUNDED;
    int entry = next;
    for (long left = endless ? 1 : repetition.most() - repetition.least(); left > 0; left--) {
      // The fork's place is taken first, since an endless round leads back to it.
      int fork = add(new Accept());
      int end = add(new RoundEnd(endless ? fork : entry, next));
      int round = add(new RoundStart(write(repetition.body(), excluded, end)));
      nodes.set(fork, repetition.greedy() ? new Fork(round, next) : new Fork(next, round));
      entry = fork;
    }
    for (long left = repetition.least(); left > 0; left--) {
      entry = write(repetition.body(), excluded, entry);
    }
    return entry;
  }

  private int add(Node node) {
    nodes.add(node);
    return nodes.size() - 1;
  }

  /** Stops at the end of the pattern: what is less preferred than a match can never win. */
  private void link(Automaton automaton, int state, int from) {
    Set<Integer> successors = new LinkedHashSet<>();
    Set<Visit> visited = new HashSet<>();
    Deque<Visit> open = new ArrayDeque<>(List.of(new Visit(from, 0)));
    while (!open.isEmpty() && !automaton.accepts[state]) {
      if (++steps > MOST_STEPS) {
        throw tooLarge();
      }
      Visit visit = open.pop();
      if (!visited.add(visit)) {
        continue;
      }
      Node node = nodes.get(visit.node);
      int empty = visit.emptyRounds;
      if (node instanceof Row row) {
        successors.add(row.state);
      } else if (node instanceof Fork fork) {
        open.push(new Visit(fork.other, empty));
        open.push(new Visit(fork.preferred, empty));
      } else if (node instanceof RoundStart start) {
        open.push(new Visit(start.next, empty + 1));
      } else if (node instanceof RoundEnd end) {
        open.push(empty > 0 ? new Visit(end.exit, empty - 1) : new Visit(end.again, 0));
      } else {
        automaton.accepts[state] = true;
      }
    }
    automaton.successors[state] = successors.stream().mapToInt(Integer::intValue).toArray();
  }

  private static SluiceException tooLarge() {
    return new SluiceException(
        ErrorCode.LIMIT_EXCEEDED,
        "the PATTERN is too large once its bounds and PERMUTE are written out; use + or *, and"
            + " test COUNT in DEFINE");
  }
}
