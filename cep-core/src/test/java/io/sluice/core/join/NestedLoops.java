package io.sluice.core.join;

import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.DataType;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** The join of two lists of rows with the columns of {@link Scripts}, computed from scratch. */
final class NestedLoops {
  private static final int WIDTH = Scripts.FIELDS.size();
  private static final int NONE = -1;

  /** A pair or a padded row, named by the numbers of its rows. */
  record Pair(int left, int right) {}

  /** The left whole number is at most the right one; where the left one is 0, it is an error. */
  record Ascending() implements JoinCondition {
    @Override
    public JoinCondition.Matcher create(OperatorContext context) {
      return (pairs, passed) -> {
        int count = 0;
        for (int row = 0; row < pairs.size(); row++) {
          Object left = pairs.column(Scripts.WHOLE).box(row, DataType.BIGINT);
          Object right = pairs.column(WIDTH + Scripts.WHOLE).box(row, DataType.BIGINT);
          if (Objects.equals(left, 0L)) {
            context.rowError("Zero", () -> String.valueOf(right));
          } else if (holds(left, right)) {
            passed[count++] = row;
          }
        }
        return count;
      };
    }

    static boolean holds(Object left, Object right) {
      return left instanceof Long low && right instanceof Long high && low != 0 && low <= high;
    }
  }

  final Join join;
  private final List<Event> left;
  private final List<Event> right;

  NestedLoops(Join join, List<Event> left, List<Event> right) {
    this.join = join;
    this.left = left;
    this.right = right;
  }

  static Join randomJoin(int seed, Random random) {
    List<Integer> keys = List.of(Scripts.KEY, Scripts.PART).subList(0, random.nextInt(3));
    return new Join(
        List.of(Join.Type.values()).get(seed % 4),
        Scripts.FIELDS,
        Scripts.FIELDS,
        keys,
        keys,
        seed / 4 % 2 == 0 ? null : new Ascending());
  }

  /** The result for the rows with the given numbers. */
  Set<Pair> result(List<Integer> lefts, List<Integer> rights, BiPredicate<Event, Event> near) {
    Set<Pair> result = new HashSet<>();
    Set<Integer> loneLefts = new HashSet<>(join.type().padsLeftRows() ? lefts : List.of());
    Set<Integer> loneRights = new HashSet<>(join.type().padsRightRows() ? rights : List.of());
    for (int i : lefts) {
      for (int j : rights) {
        if (matches(left.get(i), right.get(j)) && near.test(left.get(i), right.get(j))) {
          result.add(new Pair(i, j));
          loneLefts.remove(i);
          loneRights.remove(j);
        }
      }
    }
    loneLefts.forEach(i -> result.add(new Pair(i, NONE)));
    loneRights.forEach(j -> result.add(new Pair(NONE, j)));
    return result;
  }

  private boolean matches(Event one, Event other) {
    List<Object> key = one.get(join.leftKeys());
    return !key.contains(null)
        && key.equals(other.get(join.rightKeys()))
        && (join.condition() == null
            || Ascending.holds(one.get(Scripts.WHOLE), other.get(Scripts.WHOLE)));
  }

  /** The pair as a point at the later of its starts. */
  Event row(Pair pair) {
    Event padding = Event.of(Long.MIN_VALUE, Collections.nCopies(WIDTH, null));
    Event one = pair.left == NONE ? padding : left.get(pair.left);
    Event other = pair.right == NONE ? padding : right.get(pair.right);
    return one.with(other.values()).at(Math.max(one.start(), other.start()));
  }

  /** The update that leads from one result to another. */
  List<String> change(Set<Pair> before, Set<Pair> after, long time) {
    return Harness.canonical(
        Stream.concat(
                before.stream()
                    .filter(pair -> !after.contains(pair))
                    .map(pair -> row(pair).asRemoval()),
                after.stream().filter(pair -> !before.contains(pair)).map(this::row))
            .map(event -> event.at(time))
            .toList());
  }
}
