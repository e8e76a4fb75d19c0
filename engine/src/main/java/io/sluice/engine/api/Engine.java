package io.sluice.engine.api;

import io.sluice.connectors.source.httppush.Delivery;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.engine.problem.LoggedProblem;
import io.sluice.planner.Vocabulary;
import io.sluice.planner.statement.Constant;
import java.util.List;
import java.util.Optional;

/**
 * Runs SQL against one catalog. Safe for many threads. A failure is a {@link
 * io.sluice.core.spi.SluiceException}. Values are in the boxed form that {@link
 * io.sluice.core.spi.TypeKind} gives for their type.
 */
public interface Engine extends AutoCloseable {
  /** Checks a statement and tells what it takes and gives, without running it. */
  StatementShape describe(String sql);

  /** Parses a statement, and neither checks nor runs it. */
  StatementKind kindOf(String sql);

  /**
   * Runs a statement. One that gives rows returns once its sources are subscribed, and writes to
   * the sink from then on; it may have written all of a finite result already.
   *
   * @param maxRows the result ends after this many rows; 0 for no limit
   */
  Outcome execute(String sql, List<Constant> parameters, long maxRows, ResultSink sink);

  /** The statement, if a thread that must not be held up can start it. */
  Optional<ReadySelect> findReady(String sql, List<Constant> parameters);

  /** Whether it is an INSERT, UPDATE, DELETE or MERGE of a table that needs no parsing. */
  boolean isKeptWrite(String sql);

  /**
   * Runs a statement that gives no rows once for each list of parameters: an INSERT all or none.
   */
  long[] executeBatch(String sql, List<List<Constant>> parameterLists);

  /**
   * Starts a query for a listener. It is continuous with or without STREAM, and has no {@code _op}
   * column: only under IRSTREAM are rows marked as removals.
   */
  Outcome.Result subscribe(String sql, ResultSink sink);

  /**
   * Goes on with a resumable result of {@link #execute} just after a position, whatever has been
   * acknowledged since. It fails if the subscription is another, or has lost rows that are due.
   */
  Outcome.Result resume(
      String sql, List<Constant> parameters, long maxRows, ReadPosition after, ResultSink sink);

  /** As {@link #resume}, for a result of {@link #subscribe}. */
  Outcome.Result resubscribe(String sql, ReadPosition after, ResultSink sink);

  /**
   * Gives the body of a POST to the streams that read its path. Waits while their queries are busy.
   */
  Delivery push(String path, byte[] body) throws InterruptedException;

  /** The columns that {@link #append} takes for a memory stream. */
  List<Field> appendColumns(String stream);

  /**
   * Feeds a memory stream, all rows or none, and takes over their arrays. Waits while the stream's
   * queries are busy.
   *
   * @param columns what {@link #appendColumns} gave; refused if the stream has changed since
   */
  void append(String stream, List<Field> columns, Rows rows);

  /**
   * This engine for one connection: it refuses what the user's role does not allow, and has its own
   * transaction. Closing it only rolls that back.
   */
  Engine as(Caller caller, TurnListener waits);

  default Engine as(Caller caller) {
    return as(caller, TurnListener.NONE);
  }

  /** With it off, writes to tables and memory streams wait for a commit. A change of it commits. */
  void setAutoCommit(boolean on);

  /** If it fails, the transaction is rolled back, unless the error says otherwise. */
  void commit();

  void rollback();

  /** Whether BEGIN has been run, or a rollback would discard something. It does not block. */
  boolean isInTransaction();

  /** Whether other writers of tables must wait for its transaction. It does not block. */
  boolean holdsTables();

  /** Every stream, table and view, the system's included. */
  List<StreamDescription> streams();

  /** The keywords and functions of its SQL. */
  Vocabulary vocabulary();

  EngineStatus status();

  /** The newest rows of {@code sys.errors} of each kind, newest first. No query is run for them. */
  List<LoggedProblem> latestProblems();

  /** Fails all running queries and releases their sources. */
  @Override
  void close();
}
