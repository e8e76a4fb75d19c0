package io.sluice.planner.statistic;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/** The means of pairs of numbers, and the sums of products of their distances from those means. */
public final class Moments {
  long count;
  double meanY;
  double meanX;
  double sumYy;
  double sumXx;
  double sumXy;

  static Moments of(double y, double x) {
    Moments pair = new Moments();
    pair.count = 1;
    pair.meanY = y;
    pair.meanX = x;
    return pair;
  }

  /** By distances rather than plain sums, which would cancel for large values that lie close. */
  Moments merge(Moments other) {
    if (other.count > 0) {
      double share = (double) other.count / (count + other.count);
      double weight = count * share;
      double distanceY = other.meanY - meanY;
      double distanceX = other.meanX - meanX;
      sumYy += other.sumYy + weight * distanceY * distanceY;
      sumXx += other.sumXx + weight * distanceX * distanceX;
      sumXy += other.sumXy + weight * distanceX * distanceY;
      meanY += share * distanceY;
      meanX += share * distanceX;
      count += other.count;
    }
    return this;
  }

  byte[] toBytes() {
    StateWriter state = new StateWriter();
    state.writeLong(count);
    List.of(meanY, meanX, sumYy, sumXx, sumXy).forEach(state::writeDouble);
    return state.toBytes();
  }

  static Moments fromBytes(byte[] bytes) {
    StateReader state = new StateReader(bytes);
    Moments moments = new Moments();
    moments.count = state.readLong();
    moments.meanY = state.readDouble();
    moments.meanX = state.readDouble();
    moments.sumYy = state.readDouble();
    moments.sumXx = state.readDouble();
    moments.sumXy = state.readDouble();
    return moments;
  }
}
