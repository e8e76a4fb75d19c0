package io.sluice.engine.journal;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The gaps of a stream, oldest first. Each commit stores them, so beyond a few the two that are
 * nearest become one: none is forgotten.
 *
 * @param count how many there have been
 */
public record Gaps(long count, List<RecordedGap> all) {
  public static final Gaps NONE = new Gaps(0, List.of());

  private static final int MOST = 16;

  public Gaps plus(RecordedGap gap) {
    List<RecordedGap> more = new ArrayList<>(all);
    more.add(gap);
    if (more.size() > MOST) {
      int nearest =
          IntStream.range(1, MOST)
              .boxed()
              .min(
                  Comparator.comparingLong(
                      later -> all.get(later).from() - all.get(later - 1).to()))
              .orElseThrow();
      more.set(nearest - 1, all.get(nearest - 1).through(more.remove(nearest)));
    }
    return new Gaps(count + 1, List.copyOf(more));
  }

  public Optional<RecordedGap> last() {
    return all.isEmpty() ? Optional.empty() : Optional.of(all.get(all.size() - 1));
  }

  static Gaps read(StateReader state) {
    long count = state.readLong();
    return new Gaps(
        count, Stream.generate(() -> RecordedGap.read(state)).limit(state.readInt()).toList());
  }

  void write(StateWriter state) {
    state.writeLong(count);
    state.writeInt(all.size());
    all.forEach(gap -> gap.write(state));
  }
}
