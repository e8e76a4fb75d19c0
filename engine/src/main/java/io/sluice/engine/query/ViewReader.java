package io.sluice.engine.query;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.circuit.ViewRows;

/** A client's query, as a view that it follows sees it. No method blocks. */
public interface ViewReader {
  /** Takes the rows that the view has now. Called once, first. */
  void begin(ViewRows rows);

  void change(Batch batch);

  /** Whether its backlog is small enough for more. */
  boolean hasRoom();

  void fail(SluiceException error);
}
