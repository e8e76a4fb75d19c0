package io.sluice.engine.subscription;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The last runs of the engine that have used a subscription, oldest first. A directory that is
 * restored from a backup gives the same positions to other rows, so a reader that goes on names the
 * run that it has read from.
 */
record Runs(List<Run> all) {
  /** Each commit stores them. */
  private static final int MOST = 32;

  private static final SecureRandom RANDOM = new SecureRandom();

  /** One that began when the subscription had had so many rows. */
  record Run(String identity, long rows) {}

  /** Those that are stored as this text, and a new one. */
  static Runs after(String stored, long rows) {
    List<Run> all = new ArrayList<>();
    Splitter.on(',')
        .omitEmptyStrings()
        .withKeyValueSeparator(':')
        .split(stored)
        .forEach((identity, count) -> all.add(new Run(identity, Long.parseLong(count))));
    all.add(new Run(Long.toUnsignedString(RANDOM.nextLong(), Character.MAX_RADIX), rows));
    return new Runs(List.copyOf(all.subList(Math.max(0, all.size() - MOST), all.size())));
  }

  String current() {
    return all.get(all.size() - 1).identity;
  }

  /** Whether the rows up to a position are those that the run had. */
  boolean continues(String identity, long position) {
    int index = Iterables.indexOf(all, run -> run.identity.equals(identity));
    return index >= 0 && (index == all.size() - 1 || position <= all.get(index + 1).rows);
  }

  String encode() {
    return all.stream().map(run -> run.identity + ":" + run.rows).collect(Collectors.joining(","));
  }
}
