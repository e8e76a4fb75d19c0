package io.sluice.core.window;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The values of one group of a {@link SeriesAggregate}, as runs that follow each other in time. A
 * late value costs as much as its run is long, and a result as much as there are runs.
 */
final class SeriesValues {
  private static final int RUN_LENGTH = 128;
  private static final long BYTES_PER_RUN = 280;
  private static final long BYTES_PER_SAMPLE = 48;
  private static final byte[] NO_SAMPLES = {};

  /** A run never changes, so groups can share it. It has no samples where none can come late. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Run(SeriesSummary summary, int count, byte[] packed) {
    long bytes() {
      return BYTES_PER_RUN + packed.length;
    }

    List<Sample> samples() {
      return Sample.unpack(packed, summary.first());
    }
  }

  private final SeriesAggregate aggregate;
  private final List<Run> runs = new ArrayList<>(1);

  /** The samples that are in no run yet, as they came. */
  private List<Sample> recent = new ArrayList<>();

  private long runBytes;

  SeriesValues(SeriesAggregate aggregate) {
    this.aggregate = aggregate;
  }

  void add(Sample sample) {
    recent.add(sample);
    if (recent.size() == RUN_LENGTH) {
      settle();
    }
  }

  /** Of values with one time, those of the other come last. */
  void addAll(SeriesValues other) {
    settle();
    other.settle();
    for (Run run : other.runs) {
      if (run.count == 0
          || runs.isEmpty()
          || run.summary.firstTime() >= last().summary.lastTime()) {
        append(run);
      } else {
        insert(run.samples());
      }
    }
  }

  Optional<SeriesSummary> summary() {
    settle();
    return runs.stream().map(Run::summary).reduce(this::join);
  }

  long bytes() {
    return BYTES_PER_RUN / 2 + runBytes + BYTES_PER_SAMPLE * recent.size();
  }

  void write(StateWriter state) {
    settle();
    for (Run run : runs) {
      run.summary.write(state);
      state.writeInt(run.count);
      state.writeBytes(run.packed);
    }
  }

  void read(StateReader state) {
    while (!state.isAtEnd()) {
      append(new Run(SeriesSummary.read(state), state.readInt(), state.readBytes()));
    }
  }

  private void settle() {
    if (recent.isEmpty()) {
      return;
    }
    List<Sample> samples = sorted(recent);
    recent = new ArrayList<>();
    if (aggregate.keepsValues()) {
      insert(samples);
    } else {
      append(new Run(summarize(samples), 0, NO_SAMPLES));
    }
  }

  private void append(Run run) {
    if (run.count == 0 && !runs.isEmpty()) {
      Run both = new Run(join(last().summary, run.summary), 0, NO_SAMPLES);
      replace(runs.size() - 1, runs.size(), List.of(both));
    } else {
      replace(runs.size(), runs.size(), List.of(run));
    }
  }

  /** Puts each of some sorted samples in or after the last run that begins by its time. */
  private void insert(List<Sample> samples) {
    for (int from = 0, to = 0; from < samples.size(); from = to) {
      long time = samples.get(from).time();
      int next = Math.min(runs.size(), Math.max(1, runsBeginningBy(time)));
      long limit = next < runs.size() ? runs.get(next).summary.firstTime() : Long.MAX_VALUE;
      do {
        to++;
      } while (to < samples.size() && samples.get(to).time() < limit);
      Run before = next == 0 ? null : runs.get(next - 1);
      if (before == null
          || before.count == 0
          || (before.count >= RUN_LENGTH && time >= before.summary.lastTime())) {
        replace(next, next, runsOf(samples.subList(from, to)));
      } else {
        List<Sample> all = before.samples();
        all.addAll(samples.subList(from, to));
        replace(next - 1, next, runsOf(sorted(all)));
      }
    }
  }

  private int runsBeginningBy(long time) {
    int low = 0;
    for (int high = runs.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (runs.get(middle).summary.firstTime() <= time) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private List<Run> runsOf(List<Sample> samples) {
    int pieces = Math.max(1, samples.size() / RUN_LENGTH);
    List<Run> made = new ArrayList<>();
    for (int piece = 0; piece < pieces; piece++) {
      List<Sample> part =
          samples.subList(samples.size() * piece / pieces, samples.size() * (piece + 1) / pieces);
      made.add(new Run(summarize(part), part.size(), Sample.pack(part)));
    }
    return made;
  }

  private SeriesSummary summarize(List<Sample> samples) {
    Grid grid = new Grid(aggregate.window());
    long nextStart = grid.start(grid.lastStartingBy(samples.get(0).time()) + 1);
    return samples.stream()
        .map(sample -> SeriesSummary.of(sample.time(), sample.value(), nextStart))
        .reduce(this::join)
        .orElseThrow();
  }

  private SeriesSummary join(SeriesSummary earlier, SeriesSummary later) {
    return earlier.followedBy(later, aggregate.function());
  }

  private void replace(int from, int to, List<Run> others) {
    List<Run> range = runs.subList(from, to);
    range.forEach(run -> runBytes -= run.bytes());
    others.forEach(run -> runBytes += run.bytes());
    range.clear();
    range.addAll(others);
  }

  private Run last() {
    return runs.get(runs.size() - 1);
  }

  private static List<Sample> sorted(List<Sample> samples) {
    samples.sort(Comparator.comparingLong(Sample::time));
    return samples;
  }
}
