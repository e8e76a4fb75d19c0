package io.sluice.planner.function;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.SplittableRandom;
import java.util.UUID;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/**
 * One RAND, RAND_INTEGER or UUID, as it is written. It equals no other, so two are never computed
 * as one. Its value follows from a seed of the row, so the copies that BETWEEN or a simple CASE
 * makes of it agree.
 */
public final class RandomOperator extends ResolvedOperator {
  static final String UUID_NAME = "UUID";

  public RandomOperator(String name) {
    super(name);
  }

  /** Whether its last operand is a bound, as in RAND_INTEGER. An operand before that is a seed. */
  public boolean hasBound() {
    return getName().equals(SqlStdOperatorTable.RAND_INTEGER.getName());
  }

  /** The name of the method below that computes it. */
  public String method() {
    return getName().equals(UUID_NAME) ? "uuid" : hasBound() ? "below" : "fraction";
  }

  /** A seed has too few bits for a key, and would let one UUID be guessed from another. */
  public static String uuid(long unusedSeed, int unusedDraw) {
    return UUID.randomUUID().toString();
  }

  /** The {@code draw} tells the random numbers of one row apart. */
  public static double fraction(long seed, int draw) {
    return new SplittableRandom(seed + draw).nextDouble();
  }

  public static int below(long seed, int draw, int bound) {
    if (bound < 1) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE, "the bound of RAND_INTEGER must be positive, but is " + bound);
    }
    return new SplittableRandom(seed + draw).nextInt(bound);
  }

  @Override
  public boolean isDeterministic() {
    return false;
  }

  @Override
  public boolean isDynamicFunction() {
    return true;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}
