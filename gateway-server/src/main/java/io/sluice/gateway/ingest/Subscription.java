package io.sluice.gateway.ingest;

import io.sluice.connectors.decode.FieldFault;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.Operator;
import io.sluice.core.time.Admission;
import io.sluice.core.time.RowNotice;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.TimePolicy;
import io.sluice.gateway.catalog.BaseStream;
import io.sluice.gateway.problem.Problem;
import io.sluice.planner.plan.Pipeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One scan of one query, attached to a feed. It picks that query's view out of the feed's events.
 *
 * <p>If the feed's {@link KeyIndex} holds it, the query hears of a batch only when that has rows
 * for it, or a CTI that it waits for. To its operators this is as if the batches had been larger.
 */
public final class Subscription implements Tap {
  /** Never changed. */
  private static final BitSet NO_ROWS = new BitSet();

  private final Feed feed;
  private final Reader reader;
  private final Pipeline.Input input;

  // Guarded by the feed.
  private final UnseenFields unseen;
  private int[] columns = {};
  private KeyIndex.@Nullable Picks picks;

  // Guarded by this, which is also held for each delivery, so that no CTI overtakes its events.
  private long wantedCti = Operator.NO_DEADLINE;
  private long deliveredCti = TimeGate.NO_CTI;
  private long latestCti = TimeGate.NO_CTI;
  private long latestCtiAt;
  private long skippedRows;

  Subscription(Feed feed, Reader reader, Pipeline.Input input) {
    this.feed = feed;
    this.reader = reader;
    this.input = input;
    this.unseen = new UnseenFields(input.scan(), reader::warn);
  }

  @Override
  public Pipeline.Input input() {
    return input;
  }

  @Override
  public BaseStream stream() {
    return feed.stream();
  }

  @Override
  public void wakeAt(long cti) {
    synchronized (this) {
      wantedCti = cti;
      if (latestCti >= cti) {
        catchUp();
      }
    }
    feed.wakeAt(cti);
  }

  @Override
  public synchronized void catchUp() {
    if (latestCti > deliveredCti) {
      deliver(null, latestCti, 0);
    }
  }

  @Override
  public synchronized Skipped skipped(long workedCti) {
    return new Skipped(skippedRows, workedCti == deliveredCti ? latestCti : workedCti, latestCtiAt);
  }

  @Override
  public Optional<String> slowestPartition() {
    return feed.slowestPartition();
  }

  @Override
  public void resume() {
    feed.resume();
  }

  @Override
  public void close() {
    feed.remove(this);
  }

  Reader reader() {
    return reader;
  }

  void use(Layout layout) {
    columns = input.scan().columns().stream().mapToInt(layout::column).toArray();
  }

  /** Where one of the scan's columns is in the feed's layout. */
  int column(int scanColumn) {
    return columns[scanColumn];
  }

  void useIndex(KeyIndex.@Nullable Picks newPicks) {
    picks = newPicks;
  }

  UnseenFields unseen() {
    return unseen;
  }

  /**
   * Hands on the events that this query may see, and reports those that it alone loses.
   *
   * @return the CTI that the query waits for if it was left asleep, or {@link Operator#NO_DEADLINE}
   */
  long offer(Events events, Admission admitted, long bytes, long now) {
    Batch all = admitted.batch();
    BitSet dropped = dropped(events, admitted);
    if (picks != null) {
      int[] kept = picks.take(dropped);
      return offerPicked(
          kept == null ? null : view(all).select(kept, kept.length),
          all.size() - dropped.cardinality(),
          admitted.cti(),
          now);
    }
    Batch batch = view(all);
    if (!dropped.isEmpty()) {
      dropped.flip(0, all.size());
      int[] kept = dropped.stream().toArray();
      batch = kept.length == 0 ? null : batch.select(kept, kept.length);
    }
    deliver(batch, admitted.cti(), bytes);
    return Operator.NO_DEADLINE;
  }

  /** Once it has worked this through, the query says anew what it waits for. */
  synchronized void deliver(@Nullable Batch batch, long cti, long bytes) {
    wantedCti = Operator.NO_DEADLINE;
    deliveredCti = cti;
    latestCti = cti;
    reader.deliver(this, batch, cti, bytes);
  }

  private synchronized long offerPicked(@Nullable Batch batch, int offered, long cti, long now) {
    skippedRows += offered - (batch == null ? 0 : batch.size());
    if (batch != null || cti >= wantedCti) {
      deliver(batch, cti, batch == null ? 0 : batch.rows().estimateBytes());
    } else if (cti > latestCti) {
      latestCti = cti;
      latestCtiAt = now;
    }
    return wantedCti;
  }

  private Batch view(Batch all) {
    List<Column> read = new ArrayList<>(columns.length);
    for (int column : columns) {
      read.add(all.column(column));
    }
    return all.withRows(new Rows(all.size(), read));
  }

  private BitSet dropped(Events events, Admission admitted) {
    if (admitted.rejected().isEmpty() && admitted.late().isEmpty() && events.faults().isEmpty()) {
      return NO_ROWS;
    }
    BitSet dropped = new BitSet();
    admitted.rejected().forEach(notice -> dropped.set(notice.row()));
    TimePolicy time = stream().time();
    if (time.dropsLate(input.usesTime())) {
      for (RowNotice late : admitted.late()) {
        dropped.set(late.row());
        if (!time.dropsLate(false)) {
          reader.report(feed.problem(Problem.Kind.LATE, late, events));
        }
      }
    }
    for (FieldFault fault : events.faults()) {
      if (!dropped.get(fault.row()) && reads(fault.path())) {
        dropped.set(fault.row());
        reader.report(
            feed.problem(
                Problem.Kind.ROW_ERROR, new RowNotice(fault.row(), fault::reason), events));
      }
    }
    return dropped;
  }

  private boolean reads(List<Integer> path) {
    return input.scan().stream().isSchemaless()
        ? Arrays.stream(columns).anyMatch(column -> column == path.get(0))
        : input.scan().selection().reads(path);
  }
}
