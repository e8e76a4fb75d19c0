package io.sluice.driver.session;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.result.FrameSource;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads an open result from the gateway, page by page. */
public final class Cursor implements FrameSource {
  private static final Reply.Failure CLOSED =
      new Reply.Failure(
          SqlState.CANCELLED, "The query was cancelled because its result set was closed");

  /**
   * A reader with rows in hand that asks for warnings at every row causes no more calls than this.
   */
  private static final long WARNING_REFRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final Execution execution;
  private final boolean continuous;
  private final Warnings warnings = new Warnings();
  private Iterator<Frame> frames = Collections.emptyIterator();
  private long offset;
  private volatile long fetchedAt = System.nanoTime();
  private boolean midUpdate;
  private boolean last;
  private Reply.@Nullable Failure failure;

  public Cursor(Execution execution, boolean continuous) {
    this.execution = execution;
    this.continuous = continuous;
  }

  /** For a reader that takes frames. */
  public static Cursor of(Execution execution, Reply.Opened opened) {
    Cursor cursor = new Cursor(execution, opened.continuous());
    Reply.Page whole = opened.whole();
    if (whole != null) {
      cursor.frames = cursor.take(whole, 0).frames().iterator();
    }
    return cursor;
  }

  @Override
  public boolean isContinuous() {
    return continuous;
  }

  @Override
  public @Nullable Frame next(int fetchSize) throws SQLException {
    while (!frames.hasNext()) {
      if (failure != null) {
        throw failure.toException();
      }
      if (last) {
        return null;
      }
      frames = nextPage(fetchSize).frames().iterator();
    }
    return frames.next();
  }

  /** For a reader that takes whole pages in place of frames: waits a while for news. */
  public Reply.Page nextPage(int fetchSize) throws SQLException {
    Request.Fetch fetch = nextFetch(fetchSize);
    return take(execution.fetch(fetch), fetch.warningOffset());
  }

  /**
   * As {@link #nextPage}, but no thread waits while the gateway is well. The future completes on a
   * thread of the driver, and fails with an {@link SQLException} as its cause.
   */
  public CompletableFuture<Reply.Page> nextPageLater(int fetchSize) throws SQLException {
    Request.Fetch fetch = nextFetch(fetchSize);
    return execution
        .fetchLater(fetch)
        .thenApplyAsync(
            page -> {
              try {
                return take(
                    page.isPresent() ? page.get() : execution.fetch(fetch), fetch.warningOffset());
              } catch (SQLException e) {
                throw new CompletionException(e);
              }
            },
            DriverThreads::run);
  }

  /** Runs an action if the query is stopped or its connection closed before the next fetch. */
  public void whenStopped(Runnable action) throws SQLException {
    execution.whenStopped(action);
  }

  private Request.Fetch nextFetch(int fetchSize) {
    return new Request.Fetch(
        offset, fetchSize == 0 ? Integer.MAX_VALUE : fetchSize, warnings.offset(), midUpdate);
  }

  private Reply.Page take(Reply.Page page, long warningOffset) {
    warnings.add(warningOffset, page);
    for (Frame frame : page.frames()) {
      offset += frame.size();
    }
    fetchedAt = System.nanoTime();
    midUpdate = page.midUpdate();
    last = page.last();
    failure = page.failure();
    if (last) {
      execution.finish();
    }
    return page;
  }

  /** Gives and clears the warnings that have come with pages. */
  public @Nullable SQLWarning takeWarnings() {
    SQLWarning chain = warnings.chain();
    warnings.clear();
    return chain;
  }

  @Override
  public void checkNotStopped() throws SQLException {
    execution.check();
  }

  @Override
  public @Nullable SQLWarning warnings(boolean rowsInHand) {
    if (!rowsInHand || System.nanoTime() - fetchedAt > WARNING_REFRESH_NANOS) {
      long warningOffset = warnings.offset();
      execution
          .tryFetch(new Request.Fetch(0, 0, warningOffset))
          .ifPresent(page -> warnings.add(warningOffset, page));
      fetchedAt = System.nanoTime();
    }
    return warnings.chain();
  }

  @Override
  public void clearWarnings() {
    warnings.clear();
  }

  @Override
  public void close() {
    execution.stop(CLOSED);
  }
}
