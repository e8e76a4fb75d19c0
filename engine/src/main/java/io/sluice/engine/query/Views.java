package io.sluice.engine.query;

import io.sluice.planner.plan.Pipeline;

/** The materialized views, as the queries of clients follow them. */
public interface Views {
  /** Gives an input the rows of its view, which hold every INSERT so far, and then its changes. */
  void follow(RunningQuery reader, Pipeline.Input input);

  /**
   * As {@link TableStarts.Starter#start}, and then it gives the input the later changes. A view
   * keeps no past.
   */
  default long followAsOf(RunningQuery reader, Pipeline.Input input, long afterEntry) {
    follow(reader, input);
    return reader.queries.ingest().journals().sequence().last();
  }
}
