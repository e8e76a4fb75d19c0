package io.sluice.planner.fragment;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of an expression. One thread uses it at a time. Its values are in their boxed form. */
public abstract class Fragment {
  private long computedFor;
  private @Nullable Object value;

  /** Computes the value once for a row, however many other fragments ask for it. */
  public final @Nullable Object valueAt(CurrentRow row) {
    if (computedFor != row.serial) {
      value = compute(row);
      computedFor = row.serial;
    }
    return value;
  }

  protected abstract @Nullable Object compute(CurrentRow row);

  static Fragment[] among(Object[] constants, List<Integer> indexes) {
    return indexes.stream().map(index -> (Fragment) constants[index]).toArray(Fragment[]::new);
  }
}
