package io.sluice.gateway.result;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.engine.api.QueryHandle;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.memory.MemoryBudget;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.wire.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The bounded buffer between one query and its reader. What was fetched stays until the next fetch
 * asks for what follows, so a fetch can be repeated. No method blocks, and the query and the
 * waiting fetches are only called with no lock held.
 */
public final class ResultBuffer implements ResultSink {
  /** The wait of a reader that needs no sign of life, and so is spared a timer for each page. */
  public static final long UNTIL_NEWS = Long.MAX_VALUE;

  /** A source that can wait does so well before the reader is failed. */
  private static final int CROWDED_SHARE = 4;

  private final Settings settings;
  private final long maxBytes;
  private final UnreadRows unread;
  private final UnreadWarnings warnings;
  private final List<CompletableFuture<Boolean>> waiting = new ArrayList<>();
  private final CompletableFuture<Boolean> finished = new CompletableFuture<>();

  private volatile CompletableFuture<?> unwound = CompletableFuture.completedFuture(true);
  private List<NamedType> columns = List.of();
  private @Nullable QueryHandle query;
  private volatile MemoryBudget.@Nullable Holding memory;
  private boolean endsMidUpdate;
  private boolean ended;
  private boolean discarded;
  private Reply.@Nullable Failure failure;
  private long crowdedBytes;
  private volatile boolean crowded;

  /** Until the query is attached, any result may turn out to be resumable. */
  private volatile boolean keepsPositions = true;

  private long passed = Reply.Page.NO_POSITION;

  public ResultBuffer(Settings settings) {
    this(settings, 0, 0);
  }

  /**
   * For a result that goes on from an earlier one, and numbers its rows and warnings after those.
   */
  public ResultBuffer(Settings settings, long firstOffset, long firstWarningOffset) {
    this.unread = new UnreadRows(firstOffset);
    this.warnings = new UnreadWarnings(firstWarningOffset);
    this.settings = settings;
    this.maxBytes = settings.number(Setting.MAX_UNREAD_RESULTS);
    this.crowdedBytes = maxBytes / CROWDED_SHARE;
  }

  /** Takes the query, which may have written to this buffer or even ended already. */
  public void attach(List<NamedType> resultColumns, QueryHandle handle, boolean resumable) {
    synchronized (this) {
      keepsPositions = resumable;
      columns = resultColumns;
      query = ended ? null : handle;
    }
    unwound =
        finished.thenCompose(
            done -> {
              handle.close();
              return handle.unwound();
            });
  }

  /** Completes when the result has ended and its query has left the engine's list. */
  public CompletableFuture<?> unwound() {
    return unwound;
  }

  /** Ends the result after a time, unless it has ended by then; cleanly if there is no reason. */
  public void finishAfter(long millis, Reply.@Nullable Failure reason) {
    CompletableFuture<Boolean> timer = new CompletableFuture<>();
    var unusedFinish =
        timer.completeOnTimeout(true, millis, TimeUnit.MILLISECONDS).thenRun(() -> finish(reason));
    var unusedCancel = finished.thenRun(() -> timer.cancel(false));
  }

  @Override
  public synchronized void countIn(MemoryBudget.Account account) {
    if (!discarded) {
      memory = account.hold(MemoryBudget.Rank.UNREAD_ROWS, error -> discard(Failures.of(error)));
    }
  }

  @Override
  public void rows(Batch batch) {
    if (batch.size() == 0) {
      if (!batch.endsMidUpdate() && completeUpdate()) {
        wakeReaders();
      }
      return;
    }
    if (!offer(new Chunk(batch, crowded, keepsPositions), batch.endsMidUpdate())) {
      SluiceException tooSlow =
          new SluiceException(
              ErrorCode.READER_TOO_SLOW,
              "The reader fell too far behind: its unread rows passed "
                  + settings.describe(Setting.MAX_UNREAD_RESULTS)
                  + ", so the query was stopped. The rows before this error are complete. Read"
                  + " faster, select less, or raise the limit");
      fail(tooSlow);
      throw tooSlow;
    }
    MemoryBudget.Holding held = memory;
    if (held != null) {
      held.makeRoom();
    }
    wakeReaders();
  }

  @Override
  public synchronized void passed(long position) {
    // Rows that had no room, or came after the end, were never given.
    if (!ended) {
      passed = Math.max(passed, position);
    }
  }

  @Override
  public synchronized void crowdFrom(long bytes) {
    crowdedBytes = Math.min(crowdedBytes, bytes);
  }

  @Override
  public boolean isCrowded() {
    return crowded;
  }

  @Override
  public void warn(String message) {
    synchronized (this) {
      if (ended) {
        return;
      }
      warnings.add(message);
    }
    wakeReaders();
  }

  @Override
  public void end() {
    completeUpdate();
    finish(null);
  }

  @Override
  public void fail(SluiceException error) {
    finish(Failures.of(error));
  }

  /** Stops the query and forgets its rows. Every fetch from now on gets the reason. */
  public void discard(Reply.Failure reason) {
    synchronized (this) {
      if (discarded) {
        return;
      }
      discarded = true;
      ended = true;
      failure = reason;
      unread.clear();
      if (memory != null) {
        memory.close();
      }
    }
    finish(reason);
  }

  /**
   * Answers once there is something new, or with an empty page after {@code waitMillis}.
   *
   * @param executor builds an answer that had to wait, so that the engine's thread does not
   */
  public CompletableFuture<Reply> fetch(Request.Fetch fetch, long waitMillis, Executor executor) {
    acknowledge(fetch);
    CompletableFuture<Boolean> news = new CompletableFuture<>();
    synchronized (this) {
      if (fetch.maxRows() <= 0
          || ended
          || (fetch.midUpdate() && !endsMidUpdate)
          || fetch.offset() != unread.endOffset()
          || warnings.hasAfter(fetch.warningOffset())) {
        return CompletableFuture.completedFuture(read(fetch));
      }
      waiting.add(news);
    }
    return (waitMillis == UNTIL_NEWS
            ? news
            : news.completeOnTimeout(false, waitMillis, TimeUnit.MILLISECONDS))
        .thenApplyAsync(woken -> stopWaiting(fetch), executor);
  }

  /** The one page of a result that ends within a time, with at most so many rows. */
  public CompletableFuture<Optional<Reply.Page>> whole(int maxRows, long waitMillis) {
    return finished
        .copy()
        .completeOnTimeout(false, waitMillis, TimeUnit.MILLISECONDS)
        .thenApply(unused -> lastPage(maxRows));
  }

  /**
   * Whether there was room. An empty buffer has room for any batch, and an ended one ignores it.
   */
  private synchronized boolean offer(Chunk chunk, boolean midUpdate) {
    if (!ended) {
      if (unread.bytes() > 0 && unread.bytes() + chunk.bytes() > maxBytes) {
        return false;
      }
      unread.add(chunk);
      if (keepsPositions) {
        passed = chunk.position(chunk.size() - 1);
      }
      reportSize();
      endsMidUpdate = midUpdate;
      crowded = unread.bytes() > crowdedBytes;
    }
    return true;
  }

  /** Whether there was an update that had not been known to be complete. */
  private synchronized boolean completeUpdate() {
    if (ended || !endsMidUpdate) {
      return false;
    }
    endsMidUpdate = false;
    return true;
  }

  private synchronized Optional<Reply.Page> lastPage(int maxRows) {
    return ended
            && unread.endOffset() <= maxRows
            && read(new Request.Fetch(0, maxRows, 0)) instanceof Reply.Page page
            && page.last()
        ? Optional.of(page)
        : Optional.empty();
  }

  private synchronized Reply stopWaiting(Request.Fetch fetch) {
    waiting.removeIf(CompletableFuture::isDone);
    return read(fetch);
  }

  private void acknowledge(Request.Fetch fetch) {
    QueryHandle toResume = null;
    synchronized (this) {
      warnings.forgetBefore(fetch.warningOffset());
      if (fetch.maxRows() > 0 && unread.holds(fetch.offset())) {
        unread.forgetBefore(fetch.offset());
        reportSize();
      }
      if (crowded && unread.bytes() <= crowdedBytes) {
        crowded = false;
        toResume = query;
      }
    }
    if (toResume != null) {
      toResume.resume();
    }
  }

  private void reportSize() {
    if (memory != null) {
      memory.resize(unread.bytes());
    }
  }

  private Reply read(Request.Fetch fetch) {
    if (discarded) {
      return requireNonNull(failure);
    }
    List<Frame> frames = List.of();
    boolean midUpdate = false;
    boolean last = false;
    long position = Reply.Page.NO_POSITION;
    if (fetch.maxRows() > 0) {
      if (!unread.holds(fetch.offset())) {
        return Failures.of(
            ErrorCode.CONNECTION_LOST,
            "The result cannot be continued from row " + fetch.offset() + ". Run the query again");
      }
      frames = unread.read(fetch.offset(), fetch.maxRows(), columns);
      long next = fetch.offset();
      for (Frame frame : frames) {
        next += frame.size();
      }
      midUpdate = next == unread.endOffset() ? endsMidUpdate : unread.continuesUpdate(next);
      last = ended && next == unread.endOffset();
      if (keepsPositions) {
        position = next == unread.endOffset() ? passed : unread.position(next - 1);
      }
    }
    return new Reply.Page(
        columns,
        frames,
        midUpdate,
        warnings.from(fetch.warningOffset()),
        warnings.leftOut(),
        last,
        last ? failure : null,
        position);
  }

  private void finish(Reply.@Nullable Failure reason) {
    synchronized (this) {
      if (!ended) {
        ended = true;
        failure = reason;
      }
      // The rows may be kept for long, and must not keep the query's state with them.
      query = null;
    }
    finished.complete(true);
    wakeReaders();
  }

  private void wakeReaders() {
    List<CompletableFuture<Boolean>> woken;
    synchronized (this) {
      if (waiting.isEmpty()) {
        return;
      }
      woken = List.copyOf(waiting);
      waiting.clear();
    }
    woken.forEach(news -> news.complete(true));
  }
}
