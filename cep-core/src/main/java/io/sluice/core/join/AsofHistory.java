package io.sluice.core.join;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.window.StoredBytes;
import io.sluice.core.window.StoredEvents;
import io.sluice.core.window.WindowTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a view's ASOF JOIN keeps in storage to correct its rows: the left events, and the right ones
 * that a later one has replaced. Those are filed under that later time, so each is kept for as long
 * as the left events that it may have met.
 */
final class AsofHistory {
  /**
   * The right event that holds for a key from its start until the next one's.
   *
   * @param values null for the time before the key's first right event
   */
  record Version(@Nullable List<@Nullable Object> values, long start, long end) {}

  private static final long FIRST_SEARCH = 1024;

  private final Join join;
  private final long reach;
  private final List<Field> versionFields;
  private @Nullable StoredEvents left;
  private @Nullable StoredEvents replaced;
  private @Nullable StoredBytes own;
  private long keptFrom = Long.MIN_VALUE;

  AsofHistory(Join join, long reach) {
    this.join = join;
    this.reach = reach;
    versionFields =
        Stream.concat(join.right().stream(), Stream.of(new Field("start", DataType.BIGINT)))
            .toList();
  }

  /** Unless its tables say more, it has nothing from before {@code unseenFrom}. */
  void openTables(WindowTable.Opener opener, long unseenFrom) {
    left = new StoredEvents(opener, "left", join.left(), join.leftKeys());
    replaced = new StoredEvents(opener, "replaced", versionFields, join.rightKeys());
    own = new StoredBytes(opener, "corrections");
    StateReader saved = own.take(0, 0);
    keptFrom = saved == null ? unseenFrom : saved.readLong();
  }

  void flush() {
    StateWriter state = new StateWriter();
    state.writeLong(keptFrom);
    requireNonNull(own).replace(state);
  }

  /** The rows of earlier left events are final. */
  long keptFrom() {
    return keptFrom;
  }

  /** Forgets what is out of reach once the result has this CTI. */
  void pass(long cti, long gap) {
    if (cti - reach > keptFrom) {
      keptFrom = cti - reach;
      requireNonNull(left).dropThrough(keptFrom - 1);
      requireNonNull(replaced).dropThrough(keptFrom - gap);
    }
  }

  void changeLeft(Batch events) {
    requireNonNull(left).changeAll(events);
  }

  /** The left events of a row's key, from one time up to another. */
  Batch leftEvents(Column[] key, int row, long from, long to) {
    return ofKey(requireNonNull(left), join.leftKeys(), key, row, Math.max(from, keptFrom), to);
  }

  /** Files a version, unless it holds at no time. */
  void add(Version version) {
    change(version, false);
  }

  void remove(Version version) {
    change(version, true);
  }

  /** The version of a row's key at a time before the start of its latest right event. */
  Version versionAt(Column[] key, int row, long time, long latestStart) {
    long from = time + 1;
    // Ever longer stretches, so that neither a busy key nor an idle one is searched far.
    for (long length = FIRST_SEARCH; from <= latestStart; length *= 8) {
      long to = from + Math.min(length, latestStart - from + 1);
      Batch found = ofKey(requireNonNull(replaced), join.rightKeys(), key, row, from, to);
      if (found.size() > 0) {
        int first = RowArrays.stableOrder(found.starts(), found.size())[0];
        List<@Nullable Object> values = found.rows().box(first, versionFields);
        long start = ((LongColumn) found.column(join.right().size())).values()[first];
        return start > time
            ? new Version(null, AsofKeys.NEVER, start)
            : new Version(values.subList(0, join.right().size()), start, found.starts()[first]);
      }
      from = to;
    }
    return new Version(null, AsofKeys.NEVER, latestStart);
  }

  private void change(Version version, boolean removal) {
    if (version.values != null && version.start < version.end) {
      List<@Nullable Object> row = new ArrayList<>(version.values);
      row.add(version.start);
      requireNonNull(replaced)
          .changeAll(
              new Batch(Rows.of(versionFields, List.of(row)), new long[] {version.end}), removal);
    }
  }

  private static Batch ofKey(
      StoredEvents table, List<Integer> keyColumns, Column[] key, int row, long from, long to) {
    Batch found = table.find(Keys.hash(key, row), from, Math.max(from, to));
    Column[] keys = Keys.columns(found.rows(), keyColumns);
    return found.filter(each -> Keys.equal(key, row, keys, each));
  }
}
