package io.sluice.driver.listener;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.session.Session;
import io.sluice.jdbc.Event;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Flow;

/** Runs a query once for each subscriber. */
public final class QueryPublisher implements Flow.Publisher<Event> {
  /** What a subscriber is given before the error of a query that could not start. */
  private static final Flow.Subscription NOT_STARTED =
      new Flow.Subscription() {
        @Override
        public void request(long count) {}

        @Override
        public void cancel() {}
      };

  private final Session session;
  private final String sql;
  private final int fetchSize;

  private QueryPublisher(Session session, String sql, int fetchSize) {
    this.session = session;
    this.sql = sql;
    this.fetchSize = fetchSize;
  }

  public static Flow.Publisher<Event> of(Session session, String sql, int fetchSize)
      throws SQLException {
    Reply.Shape shape = session.call(new Request.Describe(sql), Reply.Shape.class);
    if (shape.columns().isEmpty()) {
      throw SqlState.NO_RESULT.exception(
          "The statement was not run, since it gives no rows to publish");
    }
    if (!shape.parameters().isEmpty()) {
      throw SqlState.PARAMETER_MISSING.exception(
          "A publisher's query cannot have parameters. Write their values in it");
    }
    return new QueryPublisher(session, sql, fetchSize);
  }

  @Override
  public void subscribe(Flow.Subscriber<? super Event> subscriber) {
    Objects.requireNonNull(subscriber, "The subscriber is null");
    OpenedQuery query;
    try {
      query = OpenedQuery.start(session, new Request.Execute(sql, List.of(), 0, 0));
    } catch (SQLException e) {
      subscriber.onSubscribe(NOT_STARTED);
      subscriber.onError(e);
      return;
    }
    new DemandPump(query, subscriber, fetchSize).start();
  }
}
