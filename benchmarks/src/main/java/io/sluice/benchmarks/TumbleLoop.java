package io.sluice.benchmarks;

import java.util.HashMap;
import java.util.Map;

/** The {@code tumble} workload, written by hand. */
final class TumbleLoop implements Contender {
  private static final long WINDOW_MILLIS = 10_000;

  private static final class Group {
    long count;
    double sum;
    double max = Double.NEGATIVE_INFINITY;
  }

  @Override
  public Checksum process(Events events) {
    Checksum checksum = new Checksum();
    Map<String, Group> groups = new HashMap<>();
    long windowStart = 0;
    for (int index = 0; index < events.count; index++) {
      if (events.ts[index] >= windowStart + WINDOW_MILLIS) {
        emit(windowStart, groups, checksum);
        windowStart = events.ts[index] - events.ts[index] % WINDOW_MILLIS;
      }
      Group group = groups.computeIfAbsent(events.device[index], device -> new Group());
      group.count++;
      group.sum += events.temp[index];
      group.max = Math.max(group.max, events.temp[index]);
    }
    emit(windowStart, groups, checksum);
    return checksum;
  }

  private static void emit(long windowStart, Map<String, Group> groups, Checksum checksum) {
    groups.forEach(
        (device, group) ->
            checksum
                .add(windowStart)
                .add(device)
                .add(group.count)
                .add(group.sum / group.count)
                .add(group.max)
                .endRow());
    groups.clear();
  }
}
