package io.sluice.engine.api;

/** A plain SELECT that can start with no planning, and no wait for a source, a table or a disk. */
public interface ReadySelect {
  /** As {@link Engine#execute}. */
  Outcome start(long maxRows, ResultSink sink);
}
