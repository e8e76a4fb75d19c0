package io.sluice.planner.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds and reads ARRAY and STRUCT values, both of which are lists of boxed values. */
public final class Nested {
  private Nested() {}

  public static List<@Nullable Object> list(@Nullable Object... members) {
    return Arrays.asList(members);
  }

  public static List<?> copy(List<?> members) {
    return new ArrayList<>(members);
  }

  /** The member at a position counted from 1; NULL when there is none. */
  public static @Nullable Object element(List<?> members, long position) {
    return position < 1 || position > members.size() ? null : members.get((int) position - 1);
  }

  public static boolean contains(Set<?> values, Object value) {
    return values.contains(value instanceof Double number && number == 0 ? (Object) 0.0 : value);
  }
}
