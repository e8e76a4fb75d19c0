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
public final class ViewReading {
  private static final long FILE_POLL_MILLIS = 10;

  private final String name;
  private final DurableQuery view;
  private final Sequence sequence;
  private @Nullable CompletableFuture<ViewRows> atCut;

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

  /** Asks for the rows as of the entries so far. Does not block. */
  public void cut() {
    atCut = view.at(sequence.last(), view.query().circuit()::rows);
  }

  /** A view that waits for a lookup table gives the rows that it has, with a warning. */
  public ViewRows await(Consumer<String> warnings) throws InterruptedException {
    Optional<ViewRows> rows = view.await(requireNonNull(atCut));
    if (rows.isEmpty()) {
      warnings.accept(
          "The materialized view '"
              + name
              + "' lacks the latest events, as it is waiting for a lookup table");
    }
    return rows.or(view::lastRows)
        .orElseThrow(
            () ->
                new SluiceException(
                    ErrorCode.STREAM_DROPPED, "The materialized view '" + name + "' has stopped"));
  }
}
