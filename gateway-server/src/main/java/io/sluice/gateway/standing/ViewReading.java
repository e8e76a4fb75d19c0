package io.sluice.gateway.standing;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.gateway.circuit.ViewRows;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A view's rows at one cut of the journals, which the view may have yet to reach. */
public final class ViewReading {
  private final String name;
  private final DurableRun view;
  private final CompletableFuture<ViewRows> visit;

  ViewReading(String name, DurableRun view, long cut) {
    this.name = name;
    this.view = view;
    this.visit = view.visit(cut, query -> query.circuit().rows());
  }

  /** A view that waits for a lookup table gives the rows that it has, with a warning. */
  public ViewRows await(Consumer<String> warnings) throws InterruptedException {
    Optional<ViewRows> rows = view.await(visit);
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
