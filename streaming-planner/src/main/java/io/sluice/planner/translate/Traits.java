package io.sluice.planner.translate;

import io.sluice.core.time.EventModel;
import io.sluice.core.window.Window;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.statement.SqlText;
import java.util.Objects;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a relation's rows as a whole.
 *
 * @param time that of the stream that they come from
 * @param lifetimes whether it may hold interval or edge events
 * @param changing whether it may hold removals
 * @param closedBy the window whose results the rows are
 * @param lag how far before a row's start a column of {@link ColumnRole#EARLIER_TIME} may be
 */
record Traits(
    StreamTime time, boolean lifetimes, boolean changing, @Nullable Window closedBy, long lag) {
  static final Traits CONSTANT = of(StreamTime.PROCESSING);

  static Traits of(StreamTime time) {
    return new Traits(time, time.eventModel() != EventModel.POINT, false, null, 0);
  }

  Traits resultsOf(@Nullable Window window) {
    return new Traits(time, false, false, window, 0);
  }

  /** After an operator that makes points at the times of its input. */
  Traits points(boolean withRemovals) {
    return new Traits(time, false, withRemovals, withRemovals ? null : closedBy, lag);
  }

  Traits lagging(long millis) {
    return new Traits(time, lifetimes, changing, closedBy, millis);
  }

  Traits union(Traits other) {
    return new Traits(
        new StreamTime(
            time.field(),
            time.endField(),
            time.eventModel(),
            time.zone(),
            time.inMillis() && other.time.inMillis(),
            time.times()),
        lifetimes || other.lifetimes,
        changing || other.changing,
        Objects.equals(closedBy, other.closedBy) ? closedBy : null,
        Math.max(lag, other.lag));
  }

  /** Whether rows that agree in a column of this role are of one window, and so of one time. */
  boolean identifiesWindow(ColumnRole role) {
    return closedBy != null
        && (role == ColumnRole.WINDOW_END
            || (role == ColumnRole.WINDOW_START && hasOneLength(closedBy)));
  }

  static boolean hasOneLength(Window window) {
    return window instanceof Window.Tumble || window instanceof Window.Hop;
  }

  void refuseChanging(SqlParserPos position, String what) {
    if (changing) {
      throw SqlText.unsupported(
          position,
          what
              + " needs rows that only enter, but its input is a result that changes (a data"
              + " window, a materialized view, a condition on NOW(), top-n, or GROUP BY or an outer"
              + " join with no time window); make that input with TUMBLE, HOP or an interval join,"
              + " and test NOW() afterwards");
    }
  }
}
