package io.sluice.engine.subscription;

import io.sluice.engine.journal.JointAppend;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** An ACKNOWLEDGE that has been checked, and waits for its transaction to commit. */
public record Acknowledgement(StoredSubscription subscription, long position) {
  /** The highest for each subscription, in the order in which their locks are taken. */
  public static List<Acknowledgement> highest(List<Acknowledgement> all) {
    Map<String, Acknowledgement> highest = new TreeMap<>();
    for (Acknowledgement each : all) {
      highest.merge(
          each.subscription.identity(),
          each,
          (one, other) -> one.position < other.position ? other : one);
    }
    return List.copyOf(highest.values());
  }

  /** Stores it by itself, unless it is stored. */
  public void store() {
    subscription.acknowledge(position);
  }

  /** Adds it to the entries of a commit, and runs what writes those. */
  public void storeWith(JointAppend entries, Runnable write) {
    subscription.acknowledge(position, entries, write);
  }
}
