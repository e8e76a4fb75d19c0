package io.sluice.engine.query;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.sluice.core.operator.Operator;
import io.sluice.core.text.Units;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.TimePolicy;
import io.sluice.core.time.WallClock;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.circuit.Circuit;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.scheduler.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the CTI of each of a query's inputs. When the operators wait for a time, it asks the feeds
 * to bring it, and warns the reader if it does not come. Called from the query's task alone.
 */
final class QueryClock {
  /** The CTI of an input that has ended. */
  static final long ENDED = Long.MAX_VALUE;

  /**
   * A slow sensor stalls its window after every event, so each warning waits longer than the last.
   */
  private static final int PATIENCE_GROWTH = 12;

  private static final long LONGEST_PATIENCE = Duration.ofDays(1).toMillis();

  private final List<LogCursor> inputs = new CopyOnWriteArrayList<>();
  private final Circuit circuit;
  private final Workers workers;
  private final Executor task;
  private final Consumer<String> warnings;
  private final Map<LogCursor, Long> ctis = new ConcurrentHashMap<>();
  private final Map<LogCursor, Long> followed = new ConcurrentHashMap<>();
  private final Map<LogCursor, Long> advancedAt = new HashMap<>();
  private long patience;
  private long deadline = Operator.NO_DEADLINE;
  private long waitingSince;
  private volatile @Nullable Future<?> check;
  private volatile @Nullable Future<?> wallAlarm;

  QueryClock(
      Circuit circuit, Workers workers, long patience, Executor task, Consumer<String> warnings) {
    this.circuit = circuit;

    this.workers = workers;
    this.patience = patience;
    this.task = task;
    this.warnings = warnings;
  }

  /** Safe on any thread. */
  void watch(List<LogCursor> ofStreams) {
    inputs.addAll(ofStreams);
  }

  void advance(LogCursor input, long cti) {
    if (cti != cti(input)) {
      ctis.put(input, cti);
      advancedAt.put(input, WallClock.SYSTEM.monotonic());
    }
    if (circuit.hasPeers()) {
      for (LogCursor each : inputs) {
        long taken = circuit.followedCti(each.scan().input());
        if (taken == TimeGate.NO_CTI) {
          followed.remove(each);
        } else if (!Objects.equals(followed.put(each, taken), taken)) {
          advancedAt.put(each, WallClock.SYSTEM.monotonic());
        }
      }
    }
  }

  /** Null until all inputs have one. Safe on any thread. */
  @Nullable Long lowestCti() {
    long lowest = inputs.stream().mapToLong(this::reached).min().orElse(TimeGate.NO_CTI);
    return lowest == TimeGate.NO_CTI || lowest == ENDED ? null : lowest;
  }

  /** The events that the query was not woken for. Safe on any thread. */
  long skippedRows() {
    return inputs.stream().mapToLong(input -> input.skipped().rows()).sum();
  }

  void waitFor(long cti) {
    if (deadline == Operator.NO_DEADLINE) {
      waitingSince = WallClock.SYSTEM.monotonic();
    }
    deadline = cti;
    if (cti != Operator.NO_DEADLINE) {
      for (LogCursor input : inputs) {
        // While it is behind, the log may hold that CTI already.
        long wanted = wantedOf(input);
        if (cti(input) < wanted && wanted != Operator.NO_DEADLINE && input.peek() == null) {
          input.writer().wakeAt(wanted);
        }
      }
      if (check == null) {
        checkAfter(patience);
      }
    }
  }

  /**
   * The deadline, or once an input has that, what it must reach for the silent ones to have it too.
   */
  long wantedOf(LogCursor input) {
    long wanted = circuit.ownDeadline(input.scan().input()).orElse(deadline);
    return cti(input) < wanted ? wanted : LongMath.saturatedAdd(wanted, circuit.lead());
  }

  /** Runs the action on the query's task by a time of the wall clock, unless one is due already. */
  void wakeAtWallTime(long time, Runnable action) {
    if (time != Operator.NO_DEADLINE && wallAlarm == null) {
      wallAlarm =
          workers.at(
              time,
              () ->
                  task.execute(
                      () -> {
                        wallAlarm = null;
                        action.run();
                      }));
    }
  }

  void stop() {
    Stream.of(check, wallAlarm).filter(Objects::nonNull).forEach(alarm -> alarm.cancel(false));
  }

  private void checkAfter(long millis) {
    check = workers.after(millis, () -> task.execute(this::warnIfStalled));
  }

  private void warnIfStalled() {
    check = null;
    Optional<LogCursor> slowest =
        inputs.stream()
            .filter(input -> reached(input) < deadline && canStall(input))
            .min(Comparator.comparingLong(this::reached));
    if (deadline == Operator.NO_DEADLINE || slowest.isEmpty()) {
      return;
    }
    long left =
        Math.max(waitingSince, lastMove(slowest.get()))
            + patience
            + silenceOf(slowest.get())
            - WallClock.SYSTEM.monotonic();
    if (left > 0) {
      checkAfter(left);
      return;
    }
    warnings.accept(explain(slowest.get()));
    patience = Math.min(patience * PATIENCE_GROWTH, LONGEST_PATIENCE);
  }

  /** The wall clock moves the others' CTI, once they have one. */
  private boolean canStall(LogCursor input) {
    TimePolicy time = streamOf(input).time();
    return input.scan().input().usesTime()
        && time.eventTime()
        && (time.idleTimeout() == TimePolicy.OFF || reached(input) == TimeGate.NO_CTI);
  }

  /**
   * How long it takes until the others go on without an input, or without one of its partitions.
   */
  private long silenceOf(LogCursor input) {
    long silence = streamOf(input).time().silence();
    return silence != TimePolicy.OFF
            && (circuit.hasPeers() || input.writer().slowestPartition().isPresent())
        ? silence
        : 0;
  }

  private String explain(LogCursor input) {
    long frequency = streamOf(input).time().ctiFrequency();
    String remedy =
        frequency == 0
            ? "With CTI_FREQUENCY=0 only ADVANCE STREAM moves it."
            : (frequency == 1
                    ? "Only a later event"
                        + input
                            .writer()
                            .slowestPartition()
                            .map(partition -> " in the partition " + partition)
                            .orElse("")
                        + " moves it"
                    : "It moves only at every " + frequency + " events")
                + "; IDLE_TIMEOUT on the stream would close windows when events stop.";
    return "A window is waiting for the CTI of %s to reach %s, but for %s %s. %s"
        .formatted(
            streamOf(input).name(),
            Instant.ofEpochMilli(deadline),
            Units.DURATION.format(patience),
            reached(input) == TimeGate.NO_CTI
                ? "there has been no CTI"
                : "it has stood at " + Instant.ofEpochMilli(reached(input)),
            remedy);
  }

  private long lastMove(LogCursor input) {
    return Math.max(advancedAt.getOrDefault(input, Long.MIN_VALUE), input.skipped().ctiAt());
  }

  /** Counts the CTIs that the operators had no need to hear of, and those of the other inputs. */
  private long reached(LogCursor input) {
    return Longs.max(
        cti(input), input.skipped().cti(), followed.getOrDefault(input, TimeGate.NO_CTI));
  }

  private static BaseStream streamOf(LogCursor input) {
    return requireNonNull(input.writer().stream());
  }

  private long cti(LogCursor input) {
    return ctis.getOrDefault(input, TimeGate.NO_CTI);
  }
}
