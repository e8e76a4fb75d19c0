package io.sluice.core.join;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.RepeatFilter;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Notes which rows and candidate pairs leave and enter in a series of updates, so that the
 * condition is tested for many updates at once, and then gives each update's rows.
 *
 * <p>An outer row is padded while its count of partners is 0. A row that is absent counts as having
 * one more, so that its leaving and entering change the padding as a partner's entering and leaving
 * do. Within an update all counts rise before any falls, so no padding comes only to go.
 */
final class JoinChanges {
  private final JoinRows rows;
  private final JoinOutput result;
  private final Series leavingRows;
  private final Series enteringRows;
  private final Series leavingPairs;
  private final Series enteringPairs;
  private final List<Series> all;
  private final SlotLongs times = new SlotLongs();
  private final SlotLongs causes = new SlotLongs();

  /** Those that have entries. One that has none gives nothing. */
  private int updates;

  private boolean hasEntries;

  /** A list of entries, and the range of it that belongs to the update being given. */
  private static final class Series {
    final Pairs pairs;
    int from;
    int to;

    Series(Pairs pairs) {
      this.pairs = pairs;
    }

    void moveTo(int update) {
      from = update == 0 ? 0 : to;
      to = pairs.endOf(update, from);
    }
  }

  JoinChanges(
      JoinRows rows,
      @Nullable JoinCondition condition,
      JoinOutput result,
      OperatorContext context) {
    this.rows = rows;
    this.result = result;
    RepeatFilter errors = new RepeatFilter(context);
    JoinCondition.Matcher matcher = condition == null ? null : condition.create(errors);
    leavingRows = new Series(new Pairs(rows, null, context));
    enteringRows = new Series(new Pairs(rows, null, context));
    leavingPairs =
        new Series(new Pairs(rows, matcher == null ? null : repeated(matcher, errors), context));
    enteringPairs = new Series(new Pairs(rows, matcher, context));
    all = List.of(leavingRows, enteringRows, leavingPairs, enteringPairs);
  }

  /** A pair that failed was reported when it entered. */
  private static JoinCondition.Matcher repeated(
      JoinCondition.Matcher matcher, RepeatFilter errors) {
    return (pairs, passed) -> {
      errors.setRepeating(true);
      int count = matcher.select(pairs, passed);
      errors.setRepeating(false);
      return count;
    };
  }

  void rowLeaves(int port, int slot) {
    if (rows.side(port).outer) {
      note(leavingRows, port, slot, SlotPool.NONE);
    }
  }

  void rowEnters(int port, int slot) {
    if (rows.side(port).outer) {
      rows.side(port).partners.set(slot, 1);
      note(enteringRows, port, slot, SlotPool.NONE);
    }
  }

  void candidateLeaves(int port, int slot, int partner) {
    note(leavingPairs, port, slot, partner);
  }

  void candidateEnters(int port, int slot, int partner) {
    note(enteringPairs, port, slot, partner);
  }

  void endUpdate(long time, long cause) {
    if (hasEntries) {
      hasEntries = false;
      times.set(updates, time);
      causes.set(updates++, cause);
    }
    int backlog = updates + leavingPairs.pairs.size() + enteringPairs.pairs.size();
    if (Math.max(backlog, droppedRows()) >= Batch.PREFERRED_SIZE) {
      give();
    }
  }

  private void note(Series series, int port, int slot, int partner) {
    hasEntries = true;
    series.pairs.add(port, slot, partner, updates);
  }

  /** Gives the updates so far. Called between updates. */
  void give() {
    leavingPairs.pairs.test();
    enteringPairs.pairs.test();
    for (int update = 0; update < updates; update++) {
      for (int i = 0; i < all.size(); i++) {
        all.get(i).moveTo(update);
      }
      long time = times.get(update);
      result.marks.beginUpdate(causes.get(update));
      count(leavingRows, 1, time);
      count(enteringPairs, 1, time);
      givePairs(leavingPairs, time, true);
      givePairs(enteringPairs, time, false);
      count(leavingPairs, -1, time);
      count(enteringRows, -1, time);
    }
    updates = 0;
    all.forEach(series -> series.pairs.clear());
    if (droppedRows() >= Batch.PREFERRED_SIZE) {
      result.freeDropped();
    }
  }

  private void givePairs(Series series, long time, boolean removal) {
    for (int i = series.from; i < series.to; i++) {
      result.givePair(
          series.pairs.slot(JoinRows.LEFT, i), series.pairs.slot(JoinRows.RIGHT, i), time, removal);
    }
  }

  private void count(Series series, int change, long time) {
    for (int port = JoinRows.LEFT; series.from < series.to && port <= JoinRows.RIGHT; port++) {
      JoinSide side = rows.side(port);
      for (int i = series.from; side.outer && i < series.to; i++) {
        int slot = series.pairs.slot(port, i);
        if (slot == SlotPool.NONE) {
          continue;
        }
        long before = side.partners.get(slot);
        side.partners.set(slot, before + change);
        if (before == 0 || before + change == 0) {
          result.givePadded(port, slot, time, before == 0);
        }
      }
    }
  }

  private int droppedRows() {
    return rows.side(JoinRows.LEFT).dropped() + rows.side(JoinRows.RIGHT).dropped();
  }

  /** Only one huge update makes this large. */
  long bytes() {
    return leavingPairs.pairs.bytes() + enteringPairs.pairs.bytes();
  }
}
