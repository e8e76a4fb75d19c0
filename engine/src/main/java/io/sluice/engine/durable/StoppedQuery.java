package io.sluice.engine.durable;

import com.google.common.collect.Comparators;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journals;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * When a view or standing query that has stopped is tried again, and how much of the journals it
 * holds meanwhile.
 */
final class StoppedQuery {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(5);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  /** By a journal's name, the events that it had where the view would go on. */
  private final Map<String, Long> positions = new HashMap<>();

  private Duration pause = FIRST_PAUSE;
  private long since = System.nanoTime();
  private boolean abandoned;

  /**
   * Notes where it is. Called when it is first seen to have stopped, and after each try that fails.
   *
   * @param marks those of its newest checkpoint
   * @param holds on the journals of a view that could not even start
   */
  void locate(List<Checkpoint.Mark> marks, List<Hold> holds) {
    marks.forEach(mark -> positions.put(mark.journal(), mark.position().event()));
    holds.forEach(
        hold -> positions.putIfAbsent(hold.journal().name(), hold.journal().head().end().event()));
    abandoned = false;
  }

  /** True once, when a journal has had more than so many events since. */
  boolean exceeds(long events, Journals journals) {
    boolean exceeds =
        !abandoned
            && positions.entrySet().stream()
                .anyMatch(
                    at ->
                        journals
                            .find(at.getKey())
                            .filter(
                                journal -> journal.head().end().event() - at.getValue() > events)
                            .isPresent());
    abandoned |= exceeds;
    return exceeds;
  }

  /** Whether it is time for a try. If so, the pause before the next is longer. */
  boolean claimRetry() {
    if (abandoned || elapsed().compareTo(pause) < 0) {
      return false;
    }
    since = System.nanoTime();
    pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
    return true;
  }

  /**
   * For a view that runs: whether it has done so for long enough that its failures are forgotten.
   */
  boolean hasRecovered() {
    return elapsed().compareTo(LONGEST_PAUSE) > 0;
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - since);
  }
}
