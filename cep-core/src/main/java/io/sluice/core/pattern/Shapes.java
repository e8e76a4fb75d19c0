package io.sluice.core.pattern;

import io.sluice.core.state.StateWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The shapes that partitions have had. This is a cache of a fixed size, and no part of the state:
 * once it is full, partitions with other attempts keep lists of their own.
 */
final class Shapes {
  /** The number of the shape with no attempts. */
  static final int EMPTY = 0;

  private static final long MOST_BYTES = 512 << 10;
  private static final long BYTES_PER_SHAPE = 192;
  private static final long BYTES_PER_DECISION = 96;
  private static final long BYTES_PER_MATCH = 256;

  /** Longer partial matches are seldom alike. */
  private static final int MOST_ROWS = 24;

  private static final int MOST_ATTEMPTS = 16;

  /** In a full cache, only a partition that has just started again is likely to find its shape. */
  private static final int MOST_ROWS_WHEN_FULL = 1;

  private final Tracker tracker;
  private final Map<ByteBuffer, Shape> byEncoding = new HashMap<>();
  private Shape[] byNumber = {new Shape(EMPTY, List.of(), 0)};
  private int count = 1;
  private long bytes;

  Shapes(Tracker tracker) {
    this.tracker = tracker;
  }

  Shape get(int number) {
    return byNumber[number];
  }

  /** Attempts whose conditions read aggregates hold values, and so have nothing in common. */
  boolean canLearn() {
    return bytes < MOST_BYTES && !tracker.hasAggregates();
  }

  /** The shape of the attempts, if there is one or room for one. */
  @Nullable Shape of(List<Attempt> attempts, long nextRow) {
    if (attempts.isEmpty()) {
      return get(EMPTY);
    }
    long origin = attempts.get(0).start();
    int rows = (int) (nextRow - origin);
    if (tracker.hasAggregates()
        || rows > (canLearn() ? MOST_ROWS : MOST_ROWS_WHEN_FULL)
        || attempts.size() > MOST_ATTEMPTS) {
      return null;
    }
    List<Attempt> renumbered = attempts.stream().map(attempt -> attempt.from(origin)).toList();
    StateWriter encoding = new StateWriter();
    encoding.writeInt(rows);
    Attempt.write(renumbered, tracker, encoding);
    ByteBuffer key = ByteBuffer.wrap(encoding.toBytes());
    Shape shape = byEncoding.get(key);
    return shape == null && canLearn() ? add(key, renumbered, rows) : shape;
  }

  void learn(Shape from, int event, Trace trace, Shape next) {
    Shape.Outcome outcome = new Shape.Outcome(List.copyOf(trace.matches), next);
    bytes +=
        BYTES_PER_DECISION * from.learn(event, trace.answers, outcome)
            + BYTES_PER_MATCH * trace.matches.size();
  }

  private Shape add(ByteBuffer key, List<Attempt> attempts, int rows) {
    Shape shape = new Shape(count, attempts, rows);
    if (count == byNumber.length) {
      byNumber = Arrays.copyOf(byNumber, 2 * count);
    }
    byNumber[count++] = shape;
    byEncoding.put(key, shape);
    bytes += BYTES_PER_SHAPE + key.capacity() + Attempt.bytes(attempts);
    return shape;
  }
}
