package io.sluice.core.order;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/**
 * Holds events, and the updates of a result that they read, and releases both in order of time. At
 * one time, what the clock caused comes first, and the rest follows as it came.
 */
public final class ProbeOrder {
  /** What the two inputs have in common, which decides how ties are broken. */
  public enum Ties {
    /** They share no stream. */
    AS_THEY_CAME,
    /** They share a stream, and the host gives each of its entries to the changes first. */
    CHANGES_FIRST,
    /** As CHANGES_FIRST, and both have the {@link Batch#arrival} of that stream's events. */
    BY_ARRIVAL,
    /** The changes are constant rows, which come before all events. */
    NONE
  }

  /**
   * How the inputs are put in order.
   *
   * @param inTurn for the events and for the changes; see {@link UpdateTurns}
   */
  public record Rules(Ties ties, List<Boolean> inTurn) implements Serializable {}

  /** Takes some rows of an update. */
  public interface Changes {
    void apply(Batch batch, int from, int to);
  }

  private final TimeOrder events;
  private final TimeOrder changes;
  private final UpdateTurns turns;
  private final Ties ties;

  private final TimeOrder.Consumer applier;
  private long clock;

  /** Waiting rows are saved in the shard of their values in {@code shardColumns}. */
  public ProbeOrder(
      List<List<Field>> fields, List<List<Integer>> shardColumns, Rules rules, Changes consumer) {
    events = new TimeOrder(fields.get(0), shardColumns.get(0), Release.REACHED);
    changes = new TimeOrder(fields.get(1), shardColumns.get(1), Release.REACHED);
    turns = new UpdateTurns(rules.inTurn);
    ties = rules.ties;
    applier = (batch, input, from, to) -> consumer.apply(batch, from, to);
  }

  /** A late event keeps its mark, and has its place at the CTI that it met. */
  public void addEvents(Batch batch) {
    events.numberAfter(changes);
    events.add(turns.timed(0, batch));
  }

  public void addChanges(Batch batch) {
    if (ties == Ties.NONE) {
      applier.process(batch, batch.rows().columnArray(), 0, batch.size());
      return;
    }
    changes.numberAfter(events);
    changes.add(turns.timed(1, batch.asArrived()));
  }

  /**
   * Releases all that is due by the time. The consumer must call {@link #applyChangesBefore} for
   * each event that is to read the result.
   */
  public void release(long time, Consumer<Batch> consumer) {
    clock = time;
    events.release(time, (batch, input, from, to) -> consumer.accept(slice(batch, from, to)));
    changes.release(time - lead(), applier);
  }

  /** For a row of the batch that is being released. Rows must be named in ascending order. */
  public void applyChangesBefore(Batch batch, int row) {
    long time = batch.dueAt(row);
    while (changes.earliest() < time
        || (changes.earliest() == time && changeWinsTie(batch.arrival(row)))) {
      changes.releaseUpdate(clock, applier);
    }
  }

  private boolean changeWinsTie(long arrival) {
    long cause = changes.nextArrival();
    return ties == Ties.BY_ARRIVAL || cause == Batch.NO_ARRIVAL || arrival == Batch.NO_ARRIVAL
        ? cause <= arrival
        : changes.nextNumber() < events.releasingNumber();
  }

  /** A change at the very CTI waits, since an event that arrived before it may be yet to come. */
  private long lead() {
    return ties == Ties.BY_ARRIVAL ? 1 : 0;
  }

  /** The lowest time at which {@link #release} has work, or {@link Operator#NO_DEADLINE}. */
  public long deadline() {
    long change = changes.earliest();
    return Math.min(events.earliest(), change == Operator.NO_DEADLINE ? change : change + lead());
  }

  public long bytes() {
    return events.bytes() + changes.bytes();
  }

  public void write(int shard, StateWriter state) {
    turns.write(state);
    events.write(shard, state);
    changes.write(shard, state);
  }

  public void read(StateReader state) {
    turns.read(state);
    events.read(state);
    changes.read(state);
  }

  private static Batch slice(Batch batch, int from, int to) {
    return to - from == batch.size()
        ? batch
        : batch
            .gather(RowArrays.range(from, to), to - from, batch.rows().slice(from, to))
            .withEndsMidUpdate(
                to < batch.size() ? batch.continuesUpdate(to) : batch.endsMidUpdate());
  }
}
