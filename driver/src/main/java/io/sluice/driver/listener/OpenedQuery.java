package io.sluice.driver.listener;

import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.session.Cursor;
import io.sluice.driver.session.Execution;
import io.sluice.driver.session.Session;
import java.sql.SQLException;

/** A query whose rows become events. */
record OpenedQuery(Cursor cursor, EventShape shape) {
  static OpenedQuery start(Session session, Request request) throws SQLException {
    Execution execution = session.begin();
    Reply.Opened opened = Session.expect(execution.start(request, 0), Reply.Opened.class);
    return new OpenedQuery(
        new Cursor(execution, opened.continuous()), new EventShape(opened.columns()));
  }
}
