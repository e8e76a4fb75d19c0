package io.sluice.driver.listener;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.session.Cursor;
import io.sluice.driver.session.DriverThreads;
import io.sluice.jdbc.Event;
import io.sluice.jdbc.SluiceConnection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives one subscriber the rows of its query as it requests them. It holds one page at most, and no
 * thread while there is no demand or no row. Its steps never overlap, and only they use the fields
 * that are neither atomic nor volatile.
 */
final class DemandPump implements Flow.Subscription {
  private static final System.Logger LOG = System.getLogger(SluiceConnection.class.getName());

  private final Cursor cursor;
  private final EventShape shape;
  private final int fetchSize;
  private final AtomicLong demand = new AtomicLong();

  /** The reasons to take a step. It starts at 1, so that none is taken during onSubscribe. */
  private final AtomicInteger wakeUps = new AtomicInteger(1);

  private final Deque<Frame> frames = new ArrayDeque<>();

  /** Null once it has cancelled, or has had its last signal. */
  private volatile Flow.@Nullable Subscriber<? super Event> subscriber;

  private volatile @Nullable Throwable refusal;
  private @Nullable CompletableFuture<Reply.Page> fetch;
  private Reply.@Nullable Page lastPage;

  /** How many rows of the first frame have been given. */
  private int given;

  DemandPump(OpenedQuery query, Flow.Subscriber<? super Event> subscriber, int fetchSize) {
    this.cursor = query.cursor();
    this.shape = query.shape();
    this.subscriber = subscriber;
    this.fetchSize = fetchSize;
  }

  void start() {
    signal(target -> target.onSubscribe(this));
    DriverThreads.run(this::run);
  }

  @Override
  public void request(long count) {
    if (count <= 0) {
      refusal =
          new IllegalArgumentException(
              "A non-positive subscription request breaks rule 3.9 of Reactive Streams: " + count);
    } else {
      demand.accumulateAndGet(
          count, (before, more) -> before + more < 0 ? Long.MAX_VALUE : before + more);
    }
    wake();
  }

  @Override
  public void cancel() {
    if (subscriber != null) {
      subscriber = null;
      DriverThreads.run(cursor::close);
    }
  }

  private void wake() {
    if (wakeUps.getAndIncrement() == 0) {
      DriverThreads.run(this::run);
    }
  }

  private void run() {
    for (int seen = wakeUps.get(); seen > 0; seen = wakeUps.addAndGet(-seen)) {
      try {
        step();
      } catch (SQLException e) {
        end(target -> target.onError(e));
      } catch (CompletionException e) {
        end(target -> target.onError(e.getCause()));
      } catch (RuntimeException | Error e) {
        end(
            target ->
                target.onError(SqlState.INTERNAL_ERROR.exception("The publisher failed: " + e, e)));
      }
    }
  }

  private void step() throws SQLException {
    if (subscriber == null) {
      frames.clear();
      return;
    }
    if (fetch != null && fetch.isDone()) {
      take(fetch.join());
    }
    while (!frames.isEmpty() && demand.get() > 0 && subscriber != null && refusal == null) {
      cursor.checkNotStopped();
      giveRow();
    }
    Throwable refused = refusal;
    if (refused != null) {
      end(target -> target.onError(refused));
    } else if (frames.isEmpty() && lastPage != null) {
      Reply.Failure failure = lastPage.failure();
      if (failure != null) {
        throw failure.toException();
      }
      end(Flow.Subscriber::onComplete);
    } else if (fetch == null && frames.isEmpty() && demand.get() > 0) {
      fetch = cursor.nextPageLater(fetchSize);
      var unused = fetch.whenComplete((page, failure) -> wake());
    } else if (fetch == null) {
      cursor.whenStopped(this::wake);
    }
  }

  private void take(Reply.Page page) {
    fetch = null;
    page.frames().stream().filter(frame -> frame.size() > 0).forEach(frames::add);
    lastPage = page.last() ? page : null;
    for (SQLWarning warning = cursor.takeWarnings();
        warning != null;
        warning = warning.getNextWarning()) {
      LOG.log(System.Logger.Level.WARNING, warning.getMessage());
    }
  }

  private void giveRow() {
    Frame frame = frames.getFirst();
    Event event = new RowEvent(shape, frame, frame.from() + given);
    if (++given == frame.size()) {
      frames.removeFirst();
      given = 0;
    }
    demand.decrementAndGet();
    signal(target -> target.onNext(event));
  }

  private void end(Consumer<Flow.Subscriber<? super Event>> lastSignal) {
    cursor.close();
    frames.clear();
    signal(lastSignal);
    subscriber = null;
  }

  /** A subscriber that throws has cancelled, as rule 2.13 has it. */
  private void signal(Consumer<Flow.Subscriber<? super Event>> call) {
    Flow.Subscriber<? super Event> target = subscriber;
    try {
      if (target != null) {
        call.accept(target);
      }
    } catch (Throwable thrown) {
      cancel();
      LOG.log(System.Logger.Level.WARNING, "A subscriber failed, so its query was stopped", thrown);
    }
  }
}
