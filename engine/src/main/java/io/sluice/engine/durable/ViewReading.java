package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.ingest.History;
import io.sluice.engine.journal.Sequence;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A view's rows at one cut of the journals, which the view may have yet to reach. */
public final class ViewReading implements AutoCloseable {
  private static final long FILE_POLL_MILLIS = 10;

  private final String name;
  private final DurableQuery view;
  private final Sequence sequence;
  private @Nullable CompletableFuture<ViewRows> atCut;
  private @Nullable ViewRows lastRows;

  ViewReading(String name, DurableQuery view, Sequence sequence) {
    this.sequence = sequence;
    this.name = name;
    this.view = view;
  }

  /** Waits until the files that the view reads to their ends have been read, or cannot be. */
  public void awaitFiles(Consumer<String> warnings) throws InterruptedException {
    for (History history : view.histories()) {
      while (history.stream().binding().isFinite()
          && !history.journal().head().ended()
          && history.warnings().isEmpty()
          && view.failure().isEmpty()
          && !view.isStuck()) {
        Thread.sleep(FILE_POLL_MILLIS);
      }
      history.warnings().forEach(warnings);
    }
  }

  /**
   * Waits until the clock has moved the rows of the view and of those that it reads. What keeps one
   * from that is told when its rows are awaited.
   */
  public void awaitClock(Consumer<String> warnings) throws InterruptedException {
    for (DurableQuery follower : view.clockFollowers().toList()) {
      try {
        if (!follower.await(follower.tick()).orElse(true)) {
          warnings.accept(
              "NOW() stands still in the materialized view '"
                  + follower.query().request().id()
                  + "', as a source is away or its backlog is being read; its rows are those of an"
                  + " earlier time");
        }
      } catch (SluiceException stopped) {
        return;
      }
    }
  }

  /** Asks for the rows as of the entries so far. Does not block. */
  public void cut() {
    atCut = view.rowsAt(sequence.last());
  }

  /**
   * Valid until this is closed. A view that is stuck or has stopped gives what it has, with a
   * warning.
   */
  public ViewRows await(Consumer<String> warnings) throws InterruptedException {
    view.caveat().ifPresent(warnings);
    String cause;
    try {
      Optional<ViewRows> rows = view.await(requireNonNull(atCut));
      if (rows.isPresent()) {
        return rows.get();
      }
      cause = "is waiting for " + view.obstacle().orElse("a lookup table");
    } catch (SluiceException e) {
      cause = "has stopped: " + view.failure().orElse(e).getMessage();
    }
    lastRows = view.lastRows().orElse(null);
    if (lastRows == null) {
      throw new SluiceException(
          view.failure().map(SluiceException::code).orElse(ErrorCode.STREAM_DROPPED),
          "The materialized view '" + name + "' " + cause);
    }
    warnings.accept("The materialized view '" + name + "' lacks the latest events, as it " + cause);
    return lastRows;
  }

  @Override
  public void close() {
    if (atCut != null && !atCut.cancel(false)) {
      var unused = atCut.thenAccept(ViewRows::close);
    }
    if (lastRows != null) {
      lastRows.close();
    }
  }
}
