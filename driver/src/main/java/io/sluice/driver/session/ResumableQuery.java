package io.sluice.driver.session;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.protocol.ResumePoint;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What it takes to go on with a result on a subscription. Only the result's reader changes it. */
final class ResumableQuery {
  private final Request query;
  private final List<NamedType> columns;
  private final long startedAt;
  private volatile ResumePoint point;

  /** The last on which the subscription was found to be the one that it has read. */
  private volatile GatewayConnection confirmedOn;

  /** The query was sent at {@code startedAt}, a moment of {@link System#nanoTime}. */
  ResumableQuery(
      Request query,
      long startedAt,
      List<NamedType> columns,
      ResumePoint start,
      GatewayConnection on) {
    this.confirmedOn = on;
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

  /**
   * Throws if a gateway that has restarted has another subscription, whose rows an ACKNOWLEDGE of
   * this result's positions would discard unread.
   */
  void requireSameSubscription(Session session, GatewayConnection on) throws SQLException {
    if (on.equals(confirmedOn)) {
      return;
    }
    Execution probe = session.begin();
    try {
      var unused = probe.start(new Request.Resume(query, point, 0, 0, 0), 0);
    } catch (SQLException e) {
      if (SqlState.RESULT_CHANGED.code().equals(e.getSQLState())) {
        throw SqlState.RESULT_CHANGED.exception(
            "Nothing was acknowledged, as an open result of this connection cannot go on: "
                + e.getMessage(),
            e);
      }
      if (SqlState.isConnectionFailure(e)) {
        throw e;
      }
    } finally {
      probe.release();
    }
    confirmedOn = on;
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
