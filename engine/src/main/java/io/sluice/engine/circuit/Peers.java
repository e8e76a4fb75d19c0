package io.sluice.engine.circuit;

import io.sluice.core.time.EventTimeAssigner;
import io.sluice.core.time.InputCtis;
import io.sluice.planner.plan.Pipeline;
import java.util.ArrayList;
import java.util.List;

/**
 * Says which inputs of a circuit follow each other when they are silent. A derived stream with a
 * time of its own is one input to what reads it, and the scans that it reads have only each other.
 * It has no state to save.
 */
final class Peers {
  /** One for each derived stream, and last that of the result. */
  private final List<InputCtis> groups = new ArrayList<>();

  private final List<InputCtis.Input> times = new ArrayList<>();
  private List<Pipeline.Derived> derived;

  Peers(Pipeline pipeline) {
    derived = pipeline.derived();
    while (groups.size() <= derived.size()) {
      groups.add(new InputCtis());
    }
    for (Pipeline.Derived each : derived) {
      times.add(groupOf(each.fromInput(), times.size() + 1).add(each.assigner().policy()));
    }
  }

  /** Goes on with another pipeline of the same plan, or with one that has been released. */
  void connect(Pipeline pipeline) {
    derived = pipeline.derived();
  }

  InputCtis of(int input) {
    return groupOf(input, 0);
  }

  InputCtis ofResult() {
    return groups.get(groups.size() - 1);
  }

  boolean hasDerived() {
    return !derived.isEmpty();
  }

  /** Whether the input's time is replaced by that of a derived stream. */
  boolean isRetimed(int input) {
    return !of(input).equals(ofResult());
  }

  /** Tells the derived streams that read an input that its source was away until a time. */
  void resumeAt(int input, long wallTime) {
    derived.stream()
        .filter(each -> each.reads(input))
        .forEach(each -> each.assigner().resumeAt(wallTime));
  }

  /** Whether any input has another to follow. */
  boolean exist() {
    for (InputCtis group : groups) {
      if (group.size() > 1) {
        return true;
      }
    }
    return false;
  }

  /** As {@link InputCtis#lead}. */
  long lead() {
    return groups.stream().mapToLong(InputCtis::lead).max().orElseThrow();
  }

  /**
   * Looks how far the derived streams are, and moves those that are silent. Says whether any has
   * moved.
   */
  boolean moveDerived() {
    boolean moved = false;
    for (int index = 0; index < derived.size(); index++) {
      look(index);
    }
    for (int index = 0; index < derived.size(); index++) {
      if (times.get(index).follow()) {
        derived.get(index).assigner().follow(times.get(index).followed());
        moved = true;
      }
    }
    return moved;
  }

  private void look(int index) {
    EventTimeAssigner assigner = derived.get(index).assigner();
    InputCtis sources = groups.get(index);
    times.get(index).mirror(assigner);
    times
        .get(index)
        .setSilent(
            !assigner.hasEnded() && assigner.isSilent(sources.areQuiet()), sources.heardAt());
  }

  /** That of the first derived stream, from a place on, that reads an input. */
  private InputCtis groupOf(int input, int from) {
    for (int index = from; index < derived.size(); index++) {
      if (derived.get(index).reads(input)) {
        return groups.get(index);
      }
    }
    return ofResult();
  }
}
