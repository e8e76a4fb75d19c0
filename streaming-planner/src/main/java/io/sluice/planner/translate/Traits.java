package io.sluice.planner.translate;

import io.sluice.core.time.EventModel;
import io.sluice.core.window.Window;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.statement.SqlText;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Objects;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a relation's rows as a whole.
 *
 * @param zone where its days begin
 * @param timeField the name under which its stream declares the time, for messages
 * @param lifetimes whether it may hold interval or edge events
 * @param changing whether it may hold removals
 * @param closedBy the window whose results the rows are
 */
record Traits(
    ZoneId zone,
    @Nullable String timeField,
    boolean lifetimes,
    boolean changing,
    @Nullable Window closedBy) {
  static final Traits CONSTANT = new Traits(ZoneOffset.UTC, null, false, false, null);

  static Traits of(StreamSchema stream) {
    return new Traits(
        stream.zone(), stream.timeField(), stream.eventModel() != EventModel.POINT, false, null);
  }

  Traits resultsOf(@Nullable Window window) {
    return new Traits(zone, null, false, false, window);
  }

  /** After an operator that makes points at the times of its input. */
  Traits points(boolean withRemovals) {
    return new Traits(zone, timeField, false, withRemovals, withRemovals ? null : closedBy);
  }

  Traits union(Traits other) {
    return new Traits(
        zone,
        timeField,
        lifetimes || other.lifetimes,
        changing || other.changing,
        Objects.equals(closedBy, other.closedBy) ? closedBy : null);
  }

  /** Whether rows that agree in a column of this role are of one window, and so of one time. */
  boolean identifiesWindow(Role role) {
    return closedBy != null
        && (role == Role.WINDOW_END || (role == Role.WINDOW_START && hasOneLength(closedBy)));
  }

  static boolean hasOneLength(Window window) {
    return window instanceof Window.Tumble || window instanceof Window.Hop;
  }

  void refuseChanging(SqlParserPos position, String what) {
    if (changing) {
      throw SqlText.unsupported(
          position,
          what
              + " needs rows that only enter, but its input is a result that changes (GROUP BY with"
              + " no window, or top-n); give that input a window");
    }
  }
}
