package io.sluice.driver.error;

import java.sql.SQLException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks of what a JDBC method was given, which fail with an SQLException. */
public final class Arguments {
  private Arguments() {}

  public static <T> T present(@Nullable T value, String name) throws SQLException {
    if (value == null) {
      throw SqlState.INVALID_ARGUMENT.exception(name + " is null");
    }
    return value;
  }

  public static void checkNotNegative(long value, String name) throws SQLException {
    if (value < 0) {
      throw SqlState.INVALID_ARGUMENT.exception(name + " is " + value + ", but must be 0 or more");
    }
  }

  public static void checkOneOf(int value, String noun, int... constants) throws SQLException {
    if (IntStream.of(constants).noneMatch(constant -> constant == value)) {
      throw SqlState.INVALID_ARGUMENT.exception("JDBC has no " + noun + " " + value);
    }
  }

  /** Turns a JDBC position, which counts from 1, into an index. */
  public static int index(int position, int count, String noun) throws SQLException {
    if (position < 1 || position > count) {
      throw SqlState.INVALID_INDEX.exception(
          "There is no %s %d: they count from 1, and there are %d"
              .formatted(noun, position, count));
    }
    return position - 1;
  }
}
