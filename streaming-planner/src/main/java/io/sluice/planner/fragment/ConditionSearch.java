package io.sluice.planner.fragment;

import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first of many conditions that has a wanted value. The answer and any row error are
 * those of testing them all in order.
 */
final class ConditionSearch {
  static final int NONE = -1;

  /** None has the value, and one is NULL. */
  static final int UNKNOWN = -2;

  private static final int[] NO_CONDITIONS = {};

  private final Boolean wanted;
  private final Fragment[] conditions;
  private final Candidates[] groups;

  ConditionSearch(List<Alternatives> alternatives, boolean wanted, Object[] constants) {
    this.wanted = wanted;
    List<Integer> all = new ArrayList<>();
    groups = new Candidates[alternatives.size()];
    for (int index = 0; index < groups.length; index++) {
      Alternatives group = alternatives.get(index);
      int[] numbers = IntStream.range(all.size(), all.size() + group.conditions().size()).toArray();
      groups[index] =
          new Candidates(group, all.size(), Fragment.among(constants, group.tested()), 0, numbers);
      all.addAll(group.conditions());
    }
    conditions = Fragment.among(constants, all);
  }

  /** The number of the condition, or a negative one of those above. */
  int first(CurrentRow row) {
    int otherwise = NONE;
    for (Candidates group : groups) {
      for (int number : group.at(row)) {
        Object value = conditions[number].valueAt(row);
        if (value == null) {
          otherwise = UNKNOWN;
        } else if (wanted.equals(value)) {
          return number;
        }
      }
    }
    return otherwise;
  }

  /** The conditions of a group that the tested values before {@code level} have not made FALSE. */
  private static final class Candidates {
    private final Alternatives group;
    private final int firstNumber;
    private final Fragment[] tested;
    private final int level;
    private final int[] numbers;
    private @Nullable Map<Object, Candidates> byKey;
    private @Nullable Candidates afterNull;

    Candidates(Alternatives group, int firstNumber, Fragment[] tested, int level, int[] numbers) {
      this.group = group;
      this.firstNumber = firstNumber;
      this.tested = tested;
      this.level = level;
      // Where only keys are tested, all that are left in the end have the same value.
      this.numbers = level == tested.length && group.onlyKeys() ? new int[] {numbers[0]} : numbers;
    }

    int[] at(CurrentRow row) {
      if (level == tested.length || numbers.length == 1) {
        return numbers;
      }
      Object value = tested[level].valueAt(row);
      if (value == null) {
        if (afterNull == null) {
          afterNull = next(numbers);
        }
        return afterNull.at(row);
      }
      if (!Alternatives.kind(value).equals(Alternatives.kind(keyOf(numbers[0])))) {
        // The first comparison reports it.
        return numbers;
      }
      Candidates matching = byKey().get(Alternatives.key(value));
      return matching == null ? NO_CONDITIONS : matching.at(row);
    }

    private Map<Object, Candidates> byKey() {
      if (byKey == null) {
        byKey =
            Arrays.stream(numbers)
                .boxed()
                .collect(
                    Collectors.groupingBy(
                        this::keyOf,
                        Collectors.collectingAndThen(
                            Collectors.toList(), some -> next(Ints.toArray(some)))));
      }
      return byKey;
    }

    private Object keyOf(int number) {
      return group.keys().get(level).get(number - firstNumber);
    }

    private Candidates next(int[] left) {
      return new Candidates(group, firstNumber, tested, level + 1, left);
    }
  }
}
