package io.sluice.driver.session;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import java.sql.SQLException;

/** Keeps a transaction whole on the driver's side, where rows wait and calls are given up. */
final class TransactionBoundary {
  /** Sends one request. */
  interface Sender {
    Reply send() throws SQLException;
  }

  private TransactionBoundary() {}

  static Reply around(Session session, Verb verb, Sender sender) throws SQLException {
    boolean inTransaction = session.transaction().defersWrites();
    if (!inTransaction || !verb.endsTransaction()) {
      if (verb == Verb.BEGIN || (inTransaction && verb != Verb.NONE)) {
        session.unsent().sendOwn();
      }
      return sender.send();
    }
    // An interrupt may be the very reason for a rollback, and must not cancel it.
    boolean interrupted = Thread.interrupted();
    try {
      if (verb == Verb.COMMIT) {
        sendAllOrRollBack(session);
      }
      return end(session, verb, sender);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static void sendAllOrRollBack(Session session) throws SQLException {
    try {
      session.unsent().sendAll();
    } catch (SQLException e) {
      session.call(new Request.EndTransaction(false), Reply.Counts.class);
      throw SqlState.NOT_COMMITTED.exception(
          "The transaction was rolled back. " + e.getMessage(), e);
    }
  }

  private static Reply end(Session session, Verb verb, Sender sender) throws SQLException {
    try {
      Reply reply = sender.send();
      if (verb == Verb.ROLLBACK) {
        session.unsent().discardAll();
      }
      return reply;
    } catch (SQLException e) {
      if (SqlState.leavesOutcomeOpen(e)) {
        session.transaction().abandon(verb == Verb.COMMIT);
        session.unsent().discardAll();
      }
      throw e;
    }
  }
}
