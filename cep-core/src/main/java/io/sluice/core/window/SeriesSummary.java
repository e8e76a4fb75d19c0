package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.aggregate.WeightedSum;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/**
 * All that a {@link SeriesFunction} needs of some values that follow each other.
 *
 * @param nextStart the first start of a window after {@code firstTime}
 * @param carried the last value before that, which holds as that window starts
 * @param total what the steps from each value to the next add up to
 */
record SeriesSummary(
    long firstTime,
    Number first,
    long lastTime,
    Number last,
    long nextStart,
    Number carried,
    WeightedSum total) {

  static SeriesSummary of(long time, Number value, long nextStart) {
    return new SeriesSummary(time, value, time, value, nextStart, value, WeightedSum.ZERO);
  }

  static SeriesSummary read(StateReader state) {
    return new SeriesSummary(
        state.readLong(),
        readNumber(state),
        state.readLong(),
        readNumber(state),
        state.readLong(),
        readNumber(state),
        WeightedSum.read(state));
  }

  void write(StateWriter state) {
    state.writeLong(firstTime);
    state.writeValue(first);
    state.writeLong(lastTime);
    state.writeValue(last);
    state.writeLong(nextStart);
    state.writeValue(carried);
    total.write(state);
  }

  /** If the other values begin before the last of these, no time passes between the two. */
  SeriesSummary followedBy(SeriesSummary later, SeriesFunction function) {
    return new SeriesSummary(
        firstTime,
        first,
        Math.max(lastTime, later.lastTime),
        later.last,
        nextStart,
        later.firstTime < nextStart ? later.carried : carried,
        function.step(
            total.plus(later.total), last, Math.max(0, later.firstTime - lastTime), later.first));
  }

  private static Number readNumber(StateReader state) {
    return (Number) requireNonNull(state.readValue());
  }
}
