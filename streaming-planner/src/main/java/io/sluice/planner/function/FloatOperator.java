package io.sluice.planner.function;

import java.util.Locale;

/** Functions of FLOATs that Calcite would write as comparisons, which a NaN defeats. */
public final class FloatOperator extends ResolvedOperator {
  public static final FloatOperator GREATEST = new FloatOperator("GREATEST");
  public static final FloatOperator LEAST = new FloatOperator("LEAST");

  /** A BIGINT that is equal for the values that GROUP BY puts together. */
  public static final FloatOperator IDENTITY = new FloatOperator("IDENTITY");

  /** Any value as an ANY in which each NaN is something that equals itself. */
  public static final FloatOperator WITH_EQUAL_NANS = new FloatOperator("WITH_EQUAL_NANS");

  private FloatOperator(String name) {
    super(name);
  }

  /** The name of the method here that computes it. */
  public String method() {
    return getName().toLowerCase(Locale.ROOT);
  }

  public static double greatest(double left, double right) {
    return Math.max(left, right);
  }

  public static double least(double left, double right) {
    return Math.min(left, right);
  }

  public static long identity(double value) {
    return Double.doubleToLongBits(value + 0.0);
  }
}
