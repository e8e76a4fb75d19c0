package io.sluice.planner.runtime;

import com.google.common.collect.Iterables;
import io.sluice.core.batch.Values;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** Compares the elements of an array as SQL's operators do: 20 equals 20.0, and a NaN nothing. */
public final class ArraySearch {
  private ArraySearch() {}

  public static boolean contains(List<?> members, Object value) {
    return position(members, value) > 0;
  }

  /** Counted from 1; 0 if there is none. */
  public static long position(List<?> members, Object value) {
    return Iterables.indexOf(members, member -> isEqual(member, value)) + 1L;
  }

  /** The {@code originals} but those whose members, which are in the value's type, equal it. */
  public static List<?> without(List<?> members, Object value, List<?> originals) {
    return IntStream.range(0, members.size())
        .filter(index -> !isEqual(members.get(index), value))
        .mapToObj(originals::get)
        .toList();
  }

  /** It skips NULL, and a NaN is the greatest. Elements of different kinds are a row error. */
  public static @Nullable Object extreme(List<?> members, boolean greatest) {
    Object best = null;
    for (Object member : members) {
      if (best != null && member != null && !Values.areOfOneKind(best, member)) {
        throw DynamicValues.incomparable(best, member);
      }
      if (best == null
          || (member != null && Values.compare(member, best) * (greatest ? 1L : -1L) > 0)) {
        best = member;
      }
    }
    return best;
  }

  /**
   * Whether the comparison holds for {@code all} members, or for one. NULL if a NULL leaves that
   * open.
   */
  public static @Nullable Object holds(
      @Nullable Object value, @Nullable List<?> members, Object comparison, boolean all) {
    if (members == null) {
      return null;
    }
    boolean open = false;
    for (Object member : members) {
      if (value == null || member == null) {
        open = true;
      } else if (holds(value, (SqlKind) comparison, member) != all) {
        return !all;
      }
    }
    return open ? null : all;
  }

  private static boolean holds(Object left, SqlKind comparison, Object right) {
    if (!Values.areOfOneKind(left, right)) {
      throw DynamicValues.incomparable(left, right);
    }
    if (Values.hasNan(left) || Values.hasNan(right)) {
      return comparison == SqlKind.NOT_EQUALS;
    }
    int order = Values.compare(left, right);
    return switch (comparison) {
      case EQUALS -> order == 0;
      case NOT_EQUALS -> order != 0;
      case LESS_THAN -> order < 0;
      case LESS_THAN_OR_EQUAL -> order <= 0;
      case GREATER_THAN -> order > 0;
      default -> order >= 0;
    };
  }

  private static boolean isEqual(@Nullable Object member, Object value) {
    return Values.equal(member, value) && !Values.hasNan(member);
  }
}
