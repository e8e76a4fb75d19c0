package io.sluice.engine.ingest;

import io.sluice.engine.journal.Journal;

/** A query that takes a stream's events from its {@link History}, at its own pace. */
public interface Follower extends Audience {
  /** Says that the log may have grown. */
  void wake();

  /** Whether the log may grow; once it may again, the query resumes the history. */
  boolean keepsUp(Journal log);
}
