package io.sluice.gateway.ingest;

import io.sluice.connectors.decode.FieldFault;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.time.Admission;
import io.sluice.core.time.RowNotice;
import io.sluice.core.time.TimePolicy;
import io.sluice.gateway.catalog.BaseStream;
import io.sluice.gateway.problem.Problem;
import io.sluice.planner.plan.Pipeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * One scan of one query, attached to a feed. It picks that query's view out of the feed's events.
 */
public final class Subscription implements Tap {
  private final Feed feed;
  private final Reader reader;
  private final Pipeline.Input input;

  // Guarded by the feed.
  private final UnseenFields unseen;
  private int[] columns = {};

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
    feed.wakeAt(cti);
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

  UnseenFields unseen() {
    return unseen;
  }

  /** Hands on the events that this query may see, and reports those that it alone loses. */
  void offer(Events events, Admission admitted, long bytes) {
    Batch all = admitted.batch();
    List<Column> read = new ArrayList<>(columns.length);
    for (int column : columns) {
      read.add(all.column(column));
    }
    Batch batch = all.withRows(new Rows(all.size(), read));
    BitSet dropped = dropped(events, admitted);
    if (!dropped.isEmpty()) {
      dropped.flip(0, all.size());
      int[] kept = dropped.stream().toArray();
      batch = kept.length == 0 ? null : batch.select(kept, kept.length);
    }
    reader.deliver(this, batch, admitted.cti(), bytes);
  }

  private BitSet dropped(Events events, Admission admitted) {
    BitSet dropped = new BitSet(0);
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
