package io.sluice.planner.runtime;

import io.sluice.core.batch.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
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
    Comparator<@Nullable Object> order = Comparator.nullsFirst(Values.ORDER);
    return members.stream().sorted(ascending ? order : order.reversed()).toList();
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
