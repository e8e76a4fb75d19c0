package io.sluice.engine.ingest;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.intake.Events;
import io.sluice.connectors.intake.ScanView;
import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Operator;
import io.sluice.core.time.Admission;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.planner.plan.Pipeline;
import java.util.BitSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One scan of one query, attached to a feed. It picks that query's view out of the feed's events.
 *
 * <p>If the feed's {@link KeyIndex} holds it, the query hears of a batch only when that has rows
 * for it, or a CTI that it waits for. To its operators this is as if the batches had been larger.
 */
public final class FeedSubscription implements Tap {
  private final Feed feed;
  private final Reader reader;
  private final Pipeline.Input input;

  // Guarded by the feed.
  private final UnseenFields unseen;
  private @Nullable ScanView view;
  private KeyIndex.@Nullable Picks picks;

  // Guarded by this, which is also held for each delivery, so that no CTI overtakes its events.
  private long wantedCti = Operator.NO_DEADLINE;
  private long deliveredCti = TimeGate.NO_CTI;
  private long latestCti = TimeGate.NO_CTI;
  private long latestCtiAt;
  private long skippedRows;

  FeedSubscription(Feed feed, Reader reader, Pipeline.Input input) {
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
    view = layout.viewOf(input);
  }

  /** Where one of the scan's columns is in the feed's layout. */
  int column(int scanColumn) {
    return requireNonNull(view).column(scanColumn);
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
    ScanView scan = requireNonNull(view);
    BitSet dropped = scan.dropped(events, admitted, reader::report);
    if (picks != null) {
      int[] kept = picks.take(dropped);
      return offerPicked(
          kept == null ? null : scan.project(all).select(kept, kept.length),
          all.size() - dropped.cardinality(),
          admitted.cti(),
          now);
    }
    deliver(scan.keep(all, dropped), admitted.cti(), bytes);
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
}
