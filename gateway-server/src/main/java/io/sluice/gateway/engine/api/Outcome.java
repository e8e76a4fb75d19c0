package io.sluice.gateway.engine.api;

import io.sluice.core.spi.Field;
import java.util.List;

/** What running a statement gave. */
public sealed interface Outcome {
  /** The number of rows inserted; 0 for a definition. */
  record UpdateCount(long count) implements Outcome {}

  /**
   * A result whose rows go to the sink.
   *
   * @param continuous whether it follows streams, rather than ending by itself
   */
  record Result(List<Field> columns, QueryHandle query, boolean continuous) implements Outcome {}
}
