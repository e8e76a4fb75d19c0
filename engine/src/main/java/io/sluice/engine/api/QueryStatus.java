package io.sluice.engine.api;

import org.jspecify.annotations.Nullable;

/**
 * A query at one moment, as {@code sys.queries} lists it.
 *
 * @param id for a view or a standing query, its name
 * @param user who opened it; null for a view or a standing query
 * @param cti the lowest of its inputs' CTIs, once all have one
 * @param problem why it is waiting or has failed
 * @param job the id of its latest job on Flink
 */
public record QueryStatus(
    String id,
    Kind kind,
    State state,
    @Nullable String user,
    String sql,
    long started,
    Counts counts,
    @Nullable Long cti,
    @Nullable String problem,
    @Nullable String job) {

  /** Of a query that runs in the gateway. */
  public QueryStatus(
      String id,
      Kind kind,
      State state,
      @Nullable String user,
      String sql,
      long started,
      Counts counts,
      @Nullable Long cti,
      @Nullable String problem) {
    this(id, kind, state, user, sql, started, counts, cti, problem, null);
  }

  public QueryStatus with(State newState, @Nullable String newProblem) {
    return new QueryStatus(id, kind, newState, user, sql, started, counts, cti, newProblem, job);
  }

  public QueryStatus withSql(String newSql) {
    return new QueryStatus(id, kind, state, user, newSql, started, counts, cti, problem, job);
  }

  /** Who a query runs for. */
  public enum Kind {
    /** A client's continuous query. */
    CONTINUOUS,
    /** A client's plain SELECT. */
    FINITE,
    VIEW,
    STANDING,
    SUBSCRIPTION
  }

  /** What a query is doing. */
  public enum State {
    /** A statement that has been planned for a while, and has yet to start. */
    PLANNING,
    RUNNING,
    /** For a sink or a lookup table. */
    WAITING,
    PAUSED,
    FAILED,
    /** A job on Flink whose files have ended. */
    FINISHED
  }

  /**
   * The totals since it started in this process, and its size now.
   *
   * @param backlog the events that it has yet to work through, and the rows that it has yet to
   *     write
   */
  public record Counts(
      long rowsIn,
      long rowsOut,
      long rejected,
      long rowErrors,
      long late,
      long stateBytes,
      long backlog) {
    public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0, 0);
  }
}
