package io.sluice.driver.listener;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.session.Cursor;
import io.sluice.driver.session.DriverThreads;
import io.sluice.driver.session.Session;
import io.sluice.jdbc.Event;
import io.sluice.jdbc.Subscription;
import io.sluice.jdbc.UpdateListener;
import java.sql.SQLException;
import java.sql.SQLWarning;
import org.jspecify.annotations.Nullable;

/** Reads one query on a thread of its own, so that its listener can hold up nothing else. */
public final class ListenerPump implements Subscription {
  private final Session session;
  private final Cursor cursor;
  private final UpdateListener listener;
  private final UpdateCollector updates;
  private volatile boolean closed;

  private ListenerPump(Session session, OpenedQuery query, UpdateListener listener) {
    this.session = session;
    this.cursor = query.cursor();
    this.listener = listener;
    this.updates = new UpdateCollector(query.shape(), this::update);
  }

  public static Subscription start(
      Session session, String sql, UpdateListener listener, int fetchSize) throws SQLException {
    ListenerPump pump =
        new ListenerPump(session, OpenedQuery.start(session, new Request.Subscribe(sql)), listener);
    DriverThreads.run(() -> pump.run(fetchSize));
    return pump;
  }

  @Override
  public boolean isClosed() {
    return closed || session.isClosed();
  }

  @Override
  public void close() {
    closed = true;
    cursor.close();
  }

  private void run(int fetchSize) {
    try {
      read(fetchSize);
    } catch (SQLException e) {
      report(e);
    } catch (RuntimeException | Error e) {
      report(SqlState.INTERNAL_ERROR.exception("The subscription failed: " + e, e));
    }
    boolean endedByItself = !isClosed();
    close();
    if (endedByItself) {
      guard(listener::onEnd);
    }
  }

  private void read(int fetchSize) throws SQLException {
    Reply.Page page;
    do {
      page = cursor.nextPage(fetchSize);
      for (SQLWarning warning = cursor.takeWarnings();
          warning != null;
          warning = warning.getNextWarning()) {
        report(new SQLWarning(warning.getMessage(), warning.getSQLState()));
      }
      page.frames().forEach(updates::add);
      if (!page.midUpdate()) {
        updates.complete();
      }
    } while (!page.last() && !isClosed());
    Reply.Failure failure = page.failure();
    if (failure != null) {
      throw failure.toException();
    }
  }

  private void update(Event @Nullable [] newEvents, Event @Nullable [] oldEvents) {
    if (isClosed()) {
      return;
    }
    try {
      listener.update(newEvents, oldEvents);
    } catch (Throwable thrown) {
      report(
          new SQLWarning(
              "The listener failed on an update: " + thrown,
              SqlState.LISTENER_FAILED.code(),
              thrown));
    }
    forgetInterrupt();
  }

  private void report(SQLException error) {
    if (!isClosed()) {
      guard(() -> listener.onError(error));
    }
  }

  private static void guard(Runnable call) {
    try {
      call.run();
    } catch (Throwable thrown) {
      System.getLogger(UpdateListener.class.getName())
          .log(System.Logger.Level.WARNING, "A listener failed in onError or onEnd", thrown);
    }
    forgetInterrupt();
  }

  /** One that the listener left behind would cancel the next fetch. */
  private static void forgetInterrupt() {
    Thread.interrupted();
  }
}
