package io.sluice.core.pattern;

import io.sluice.core.harness.Step.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** SQL's definition of a pattern's matches, by backtracking over all the rows of a partition. */
final class NaiveMatcher {
  /** A test of the values that some terms have. */
  record Condition(List<Term> terms, Predicate<List<Long>> test) {}

  private final PatternSpec spec;
  private final RowPattern pattern;
  private final List<Condition> conditions;
  private final List<Event> rows;
  private final List<Integer> labels = new ArrayList<>();
  private final List<Boolean> excluded = new ArrayList<>();
  private int start;
  private long number;

  NaiveMatcher(PatternSpec spec, RowPattern pattern, List<Condition> conditions, List<Event> rows) {
    this.spec = spec;
    this.pattern = pattern;
    this.conditions = conditions;
    this.rows = rows;
  }

  /** The rows of each match that gives any. */
  List<List<Event>> matches() {
    List<List<Event>> matches = new ArrayList<>();
    while (start < rows.size()) {
      labels.clear();
      excluded.clear();
      if (match(pattern, false, () -> true)) {
        number++;
        matches.add(output());
        start += skipped();
      } else {
        start++;
      }
    }
    matches.removeIf(List::isEmpty);
    return matches;
  }

  private boolean match(RowPattern part, boolean hidden, BooleanSupplier rest) {
    if (part instanceof RowPattern.Variable variable) {
      return take(variable.number(), hidden, rest);
    }
    if (part instanceof RowPattern.Sequence sequence) {
      List<RowPattern> parts = sequence.parts();
      return parts.isEmpty()
          ? rest.getAsBoolean()
          : match(
              parts.get(0),
              hidden,
              () -> match(new RowPattern.Sequence(parts.subList(1, parts.size())), hidden, rest));
    }
    if (part instanceof RowPattern.Choice choice) {
      return choice.options().stream().anyMatch(option -> match(option, hidden, rest));
    }
    if (part instanceof RowPattern.Permutation permutation) {
      return orders(permutation.parts()).stream()
          .anyMatch(order -> match(new RowPattern.Sequence(order), hidden, rest));
    }
    return part instanceof RowPattern.Exclusion exclusion
        ? match(exclusion.body(), true, rest)
        : repeat((RowPattern.Repetition) part, 0, hidden, rest);
  }

  private static List<List<RowPattern>> orders(List<RowPattern> parts) {
    if (parts.size() == 1) {
      return List.of(parts);
    }
    List<List<RowPattern>> orders = new ArrayList<>();
    for (int first = 0; first < parts.size(); first++) {
      List<RowPattern> others = new ArrayList<>(parts);
      RowPattern head = others.remove(first);
      orders(others)
          .forEach(tail -> orders.add(Stream.concat(Stream.of(head), tail.stream()).toList()));
    }
    return orders;
  }

  private boolean repeat(
      RowPattern.Repetition repetition, int done, boolean hidden, BooleanSupplier rest) {
    BooleanSupplier again = () -> repeat(repetition, done + 1, hidden, rest);
    if (done < repetition.least()) {
      return match(repetition.body(), hidden, again);
    }
    int before = labels.size();
    BooleanSupplier more =
        () ->
            done < repetition.most()
                && match(
                    repetition.body(),
                    hidden,
                    () -> (labels.size() == before ? rest : again).getAsBoolean());
    return repetition.greedy()
        ? more.getAsBoolean() || rest.getAsBoolean()
        : rest.getAsBoolean() || more.getAsBoolean();
  }

  private boolean take(int variable, boolean hidden, BooleanSupplier rest) {
    int length = labels.size();
    if (start + length == rows.size()
        || rows.get(start + length).start() - rows.get(start).start() >= spec.within()) {
      return false;
    }
    labels.add(variable);
    excluded.add(hidden);
    Condition condition = conditions.get(variable);
    if (condition.test.test(
            condition.terms.stream().map(term -> (Long) value(term, length)).toList())
        && rest.getAsBoolean()) {
      return true;
    }
    labels.remove(length);
    excluded.remove(length);
    return false;
  }

  private List<Event> output() {
    IntStream shown =
        spec.allRows() && !labels.isEmpty()
            ? IntStream.range(0, labels.size()).filter(row -> !excluded.get(row))
            : IntStream.of(Math.max(0, labels.size() - 1));
    return shown
        .mapToObj(
            row ->
                Event.of(
                    rows.get(start + row).start(),
                    spec.measures().stream().map(term -> value(term, row)).toList()))
        .toList();
  }

  private int skipped() {
    List<Integer> named = rowsOf(spec.skip().variables(), labels.size());
    return Math.max(
        1,
        switch (spec.skip().target()) {
          case PAST_LAST_ROW -> labels.size();
          case NEXT_ROW -> 1;
          case FIRST -> named.isEmpty() ? 1 : named.get(0);
          case LAST -> named.isEmpty() ? 1 : named.get(named.size() - 1);
        });
  }

  /** Every aggregate is taken to be the sum of {@link PatternTest#VALUE}. */
  private Object value(Term term, int current) {
    int seen = term.isFinal() ? labels.size() : current + 1;
    if (term instanceof Term.Current column) {
      return cell(current, column.column());
    }
    if (term instanceof Term.Navigation navigation) {
      List<Integer> named = rowsOf(navigation.variables(), seen);
      int offset = navigation.offset();
      return offset >= named.size()
          ? null
          : cell(
              named.get(navigation.fromFirst() ? offset : named.size() - 1 - offset),
              navigation.column());
    }
    if (term instanceof Term.Aggregate sum) {
      return rowsOf(sum.variables(), seen).stream()
          .map(row -> (Long) cell(row, PatternTest.VALUE))
          .reduce(Long::sum)
          .orElse(null);
    }
    return number;
  }

  private Object cell(int row, int column) {
    return column == Term.CLASSIFIER
        ? spec.variables().get(labels.get(row)).name()
        : rows.get(start + row).get(column);
  }

  private List<Integer> rowsOf(List<Integer> variables, int seen) {
    return IntStream.range(0, Math.min(seen, labels.size()))
        .filter(row -> variables.contains(labels.get(row)))
        .boxed()
        .toList();
  }
}
