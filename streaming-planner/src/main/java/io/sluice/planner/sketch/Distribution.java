package io.sluice.planner.sketch;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.tdigest.TDigestDouble;
import org.jspecify.annotations.Nullable;

/**
 * Numbers, and the fraction that is asked of them. A few are kept as they are, which is exact and
 * far smaller than a sketch. More go into a t-digest.
 */
public final class Distribution {
  private static final int MOST_EXACT = 512;
  private static final short COMPRESSION = 500;
  private static final long BYTES_PER_DIGEST = 50_000;
  private static final long BYTES_WHEN_EMPTY = 64;

  private double fraction;
  private double[] values = new double[1];
  private int size;
  private @Nullable TDigestDouble digest;

  Distribution() {}

  void add(double value, double askedFraction) {
    fraction = askedFraction;
    if (digest != null || size == MOST_EXACT) {
      asDigest().update(value);
      return;
    }
    if (size == values.length) {
      values = Arrays.copyOf(values, 2 * size);
    }
    values[size++] = value;
  }

  void merge(Distribution other) {
    for (int i = 0; i < other.size; i++) {
      add(other.values[i], other.fraction);
    }
    if (other.digest != null) {
      fraction = other.fraction;
      asDigest().merge(other.digest);
    }
  }

  /** While exact, the lowest value that at least the fraction of all do not exceed. */
  @Nullable Double percentile() {
    if (digest != null) {
      return digest.getQuantile(fraction);
    }
    if (size == 0) {
      return null;
    }
    Arrays.sort(values, 0, size);
    // In decimal, since as doubles 0.07 times 100 is more than 7.
    BigDecimal rank = BigDecimal.valueOf(fraction).multiply(BigDecimal.valueOf(size));
    return values[Math.max(1, rank.setScale(0, RoundingMode.CEILING).intValue()) - 1];
  }

  long estimateBytes() {
    return digest != null
        ? BYTES_PER_DIGEST
        : BYTES_WHEN_EMPTY + (long) Double.BYTES * values.length;
  }

  byte[] toBytes() {
    StateWriter state = new StateWriter();
    state.writeDouble(fraction);
    state.writeInt(size);
    Arrays.stream(values, 0, size).forEach(state::writeDouble);
    state.writeBoolean(digest != null);
    if (digest != null) {
      state.writeBytes(digest.toByteArray());
    }
    return state.toBytes();
  }

  static Distribution fromBytes(byte[] bytes) {
    StateReader state = new StateReader(bytes);
    Distribution distribution = new Distribution();
    distribution.fraction = state.readDouble();
    for (int left = state.readInt(); left > 0; left--) {
      distribution.add(state.readDouble(), distribution.fraction);
    }
    if (state.readBoolean()) {
      distribution.digest = TDigestDouble.heapify(Memory.wrap(state.readBytes()));
    }
    return distribution;
  }

  private TDigestDouble asDigest() {
    if (digest == null) {
      digest = new TDigestDouble(COMPRESSION);
      Arrays.stream(values, 0, size).forEach(digest::update);
      values = new double[0];
      size = 0;
    }
    return digest;
  }
}
