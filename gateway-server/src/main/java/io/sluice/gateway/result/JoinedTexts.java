package io.sluice.gateway.result;

import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.ValueSizes;
import org.jspecify.annotations.Nullable;

/** A column of short texts as one string, which takes a third of the memory that they do. */
final class JoinedTexts {
  /** Longer texts gain little, and may be shared between rows. */
  private static final int LONGEST = 64;

  private final String joined;
  private final int[] ends;
  private final boolean @Nullable [] nulls;

  private JoinedTexts(String joined, int[] ends, boolean @Nullable [] nulls) {
    this.joined = joined;
    this.ends = ends;
    this.nulls = nulls;
  }

  /** Null if any of the values is something else. */
  static @Nullable JoinedTexts of(ObjectColumn column, int size) {
    StringBuilder joined = new StringBuilder();
    int[] ends = new int[size];
    for (int row = 0; row < size; row++) {
      if (column.values()[row] instanceof String text && text.length() <= LONGEST) {
        joined.append(text);
      } else if (!column.isNull(row)) {
        return null;
      }
      ends[row] = joined.length();
    }
    return new JoinedTexts(joined.toString(), ends, column.nulls());
  }

  long bytes() {
    return ValueSizes.estimate(joined) + (long) Integer.BYTES * ends.length;
  }

  ObjectColumn split() {
    @Nullable Object[] texts = new Object[ends.length];
    for (int row = 0; row < ends.length; row++) {
      texts[row] =
          nulls != null && nulls[row]
              ? null
              : joined.substring(row == 0 ? 0 : ends[row - 1], ends[row]);
    }
    return new ObjectColumn(texts, nulls);
  }
}
