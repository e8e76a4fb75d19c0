package io.sluice.driver.session;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.protocol.ResumePoint;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What it takes to go on with a result on a subscription. Only the result's reader uses it. */
final class ResumableQuery {
  private final Request query;
  private final List<NamedType> columns;
  private final long startedAt;
  private ResumePoint point;

  /** The query was sent at {@code startedAt}, a moment of {@link System#nanoTime}. */
  ResumableQuery(Request query, long startedAt, List<NamedType> columns, ResumePoint start) {
    this.query = query;
    this.startedAt = startedAt;
    this.columns = columns;
    this.point = start;
  }

  void received(Reply.Page page) {
    if (page.position() != Reply.Page.NO_POSITION) {
      point = new ResumePoint(point.subscription(), page.position());
    }
  }

  /** Opens a result that can answer the fetch. */
  Request.Resume request(Request.Fetch fetch) {
    return new Request.Resume(
        query,
        point,
        fetch.offset(),
        fetch.warningOffset(),
        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedAt));
  }

  void resumed(Reply.Opened opened) throws SQLException {
    ResumePoint start = opened.start();
    if (start == null || !opened.columns().equals(columns)) {
      throw SqlState.RESULT_CHANGED.exception(
          "The result cannot go on after position %d, as its subscription was changed and the query now gives other columns. Run it again"
              .formatted(point.position()));
    }
    point = start;
  }
}
