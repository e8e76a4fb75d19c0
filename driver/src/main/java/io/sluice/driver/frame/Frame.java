package io.sluice.driver.frame;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows numbered {@code from} up to {@code to} of some vectors.
 *
 * @param removals marks the rows that leave the result; absent when all enter it
 * @param continuations marks the rows that belong to the same update as the row before, which may
 *     be in the previous frame; absent when each row is an update of its own
 */
@SuppressWarnings("ArrayRecordComponent") // Frames are never compared, and must not copy.
public record Frame(
    int from,
    int to,
    List<ColumnVector> vectors,
    boolean @Nullable [] removals,
    boolean @Nullable [] continuations) {
  public Frame(int size, List<ColumnVector> vectors) {
    this(0, size, vectors, null, null);
  }

  /** Builds a frame from values in the boxed form that {@link ValueKind} describes. */
  public static Frame of(
      List<NamedType> columns, List<? extends List<? extends @Nullable Object>> rows) {
    List<ColumnVector> vectors = new ArrayList<>();
    for (int column = 0; column < columns.size(); column++) {
      VectorBuilder builder = new VectorBuilder(columns.get(column).type().kind(), rows.size());
      for (int row = 0; row < rows.size(); row++) {
        builder.set(row, rows.get(row).get(column));
      }
      vectors.add(builder.take(rows.size()));
    }
    return new Frame(rows.size(), vectors);
  }

  public int size() {
    return to - from;
  }
}
