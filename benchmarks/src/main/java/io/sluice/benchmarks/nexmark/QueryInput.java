package io.sluice.benchmarks.nexmark;

import static java.util.Objects.requireNonNull;

import io.sluice.benchmarks.harness.Scale;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The input of one pass of a query, in blocks. Its length is fixed, because the state of many
 * queries grows with it. The first half warms the query up and the second is measured, without the
 * time in which blocks are made.
 */
final class QueryInput {
  /** How far an engine's time stays behind the events. */
  static final Duration DELAY = Duration.ofSeconds(4);

  private static final int EVENTS_PER_SECOND = 10_000;

  /** Few enough to be in the processor's cache, as events are that have just been received. */
  private static final int BLOCK_SIZE = 1_000;

  /** A check has a lower rate, so that it sees many windows. */
  private static final int CHECK_EVENTS_PER_SECOND = 1_000;

  private static final int CHECK_EVENTS = 60_000;

  private final Map<AuctionEvent.Kind, Generator> generators =
      new EnumMap<>(AuctionEvent.Kind.class);
  private final Map<AuctionEvent.Kind, List<AuctionEvent>> block =
      new EnumMap<>(AuctionEvent.Kind.class);

  private final int span;
  private final int blocks;
  private int made;
  private long events;
  private long measuredEvents;
  private long measuredNanos;

  QueryInput(Query query, Scale scale) {
    int rate = scale == Scale.CHECK ? CHECK_EVENTS_PER_SECOND : EVENTS_PER_SECOND;
    // Without bids, which are most events, a block spans more of them.
    span = query.inputs.contains(AuctionEvent.Kind.BID) ? BLOCK_SIZE : 10 * BLOCK_SIZE;
    blocks = (scale == Scale.CHECK ? CHECK_EVENTS : query.events) / span;
    for (AuctionEvent.Kind kind : query.inputs) {
      generators.put(kind, new Generator(kind, rate));
    }
  }

  /** Moves on to the next block. It gives false once, at the end. */
  boolean advance() {
    if (made == blocks) {
      measuredNanos += WorkClock.nanos();
      measuredEvents += events;
      return false;
    }
    if (made++ == blocks / 2) {
      measuredNanos = -WorkClock.nanos();
      measuredEvents = -events;
    }
    long before = threadNanos();
    generators.forEach((kind, generator) -> block.put(kind, generator.next(span)));
    block.values().forEach(list -> events += list.size());
    measuredNanos -= threadNanos() - before;
    return true;
  }

  List<AuctionEvent> block(AuctionEvent.Kind kind) {
    return requireNonNull(block.get(kind));
  }

  /** No later block has an earlier event. */
  long time() {
    return generators.values().iterator().next().time();
  }

  /** All that it has handed out. */
  long events() {
    return events;
  }

  /** This and {@link #measuredNanos} are for when it has ended. */
  long measuredEvents() {
    return measuredEvents;
  }

  /** On the {@link WorkClock}. */
  long measuredNanos() {
    return measuredNanos;
  }

  private static long threadNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }
}
