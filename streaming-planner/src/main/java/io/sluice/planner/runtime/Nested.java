package io.sluice.planner.runtime;

import io.sluice.core.batch.RowMemory;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.batch.Values;
import io.sluice.core.state.ValueKey;
import io.sluice.core.work.YieldPoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds and reads ARRAY and STRUCT values, both of which are lists of boxed values. */
public final class Nested {
  private Nested() {}

  public static List<@Nullable Object> list(@Nullable Object... members) {
    return Arrays.asList(members);
  }

  /** NULL counts as the least value. */
  public static List<?> sorted(List<?> members, boolean ascending) {
    YieldPoint point = YieldPoint.current();
    Comparator<@Nullable Object> order =
        (left, right) -> {
          point.pass();
          return Values.compare(left, right);
        };
    return members.stream().sorted(ascending ? order : order.reversed()).toList();
  }

  /** The first of each value. */
  public static List<?> distinct(List<?> members) {
    YieldPoint point = YieldPoint.current();
    Set<ValueKey> seen = new HashSet<>();
    List<@Nullable Object> firsts = new ArrayList<>();
    for (Object member : members) {
      point.pass();
      if (seen.add(new ValueKey(member))) {
        firsts.add(member);
      }
    }
    return firsts;
  }

  /** The members, if there is room for a text of them with a separator after each. */
  public static @Nullable List<?> joinable(
      @Nullable List<?> members, @Nullable Object separator, @Nullable Object forNull) {
    if (members != null) {
      long nulls = members.stream().filter(Objects::isNull).count();
      RowMemory.reserve(members.size() * length(separator) + nulls * length(forNull));
    }
    return members;
  }

  private static long length(@Nullable Object value) {
    return value instanceof String text ? text.length() : ValueSizes.estimate(value);
  }

  public static List<?> flattened(List<? extends List<?>> lists) {
    List<@Nullable Object> all = new ArrayList<>();
    lists.forEach(all::addAll);
    return all;
  }

  /** What is no list, as a list of one. */
  public static List<?> asList(Object value) {
    return value instanceof List<?> list ? list : List.of(value);
  }

  public static List<?> reversed(List<?> members) {
    List<?> reversed = new ArrayList<>(members);
    Collections.reverse(reversed);
    return reversed;
  }

  public static @Nullable List<?> with(
      @Nullable List<?> members, @Nullable Object added, boolean atEnd) {
    if (members == null) {
      return null;
    }
    List<@Nullable Object> longer = new ArrayList<>(members);
    longer.add(atEnd ? members.size() : 0, added);
    return longer;
  }

  /** The member at a position counted from 1; NULL when there is none. */
  public static @Nullable Object element(List<?> members, long position) {
    return position < 1 || position > members.size() ? null : members.get((int) position - 1);
  }

  public static boolean contains(Set<?> values, Object value) {
    return values.contains(value instanceof Double number && number == 0 ? (Object) 0.0 : value);
  }
}
