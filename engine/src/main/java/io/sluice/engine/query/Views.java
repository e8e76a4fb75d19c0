package io.sluice.engine.query;

import io.sluice.planner.plan.Pipeline;

/** The materialized views, as the queries of clients follow them. */
public interface Views {
  /** Gives an input the rows of its view, which hold every INSERT so far, and then its changes. */
  void follow(RunningQuery reader, Pipeline.Input input);
}
