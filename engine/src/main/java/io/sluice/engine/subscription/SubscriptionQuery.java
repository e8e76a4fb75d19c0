package io.sluice.engine.subscription;

import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.api.QueryHandle;
import io.sluice.engine.api.ReadPosition;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.log.CursorBounds;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.QueryRequest;
import io.sluice.engine.query.RunningQuery;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.Plan;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts one continuous query of a client on subscriptions. */
public final class SubscriptionQuery {
  private static final long PROGRESS_MILLIS = 1000;

  private final Subscriptions subscriptions;
  private final Queries queries;
  private final Plan plan;
  private final Catalog catalog;
  private final @Nullable ReadPosition after;

  /** Where its last scan has begun. */
  private @Nullable ReadPosition start;

  /** It goes on just {@code after} a position, if there is one. */
  public SubscriptionQuery(
      Subscriptions subscriptions,
      Queries queries,
      Plan plan,
      Catalog catalog,
      @Nullable ReadPosition after) {
    this.subscriptions = subscriptions;
    this.queries = queries;
    this.plan = plan;
    this.catalog = catalog;
    this.after = after;
  }

  public static boolean isOne(Plan plan) {
    return plan.everyScan().anyMatch(scan -> scan.stream().isSubscription());
  }

  /**
   * Throws unless a continuous query can read its subscriptions at its reader's pace, and would
   * give the same rows at any pace.
   */
  private static void check(Plan plan) {
    if (isOne(plan)
        && (plan.everyScan().anyMatch(scan -> !scan.stream().isSubscription())
            || plan.operators().anyMatch(OperatorSpec::usesTime))) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "A subscription is read at its reader's pace, so its rows are not in step with any time"
              + " or stream. Write windows, patterns and joins in the subscription's own query");
    }
  }

  /** Returns once no later row can be missed. A limit of 0 rows is none. */
  public Outcome.Result start(
      Caller caller, String sql, long maxRows, ResultSink sink, Supplier<Catalog> latest) {
    check(plan);
    ResumablePlan resumable = isOne(plan) ? ResumablePlan.of(plan).orElse(null) : null;
    if (resumable == null && after != null) {
      throw new SluiceException(
          ErrorCode.STREAM_DROPPED,
          "The result cannot go on, as its query no longer only filters and projects a"
              + " subscription");
    }
    Plan rest = plan;
    long left = maxRows == 0 ? Long.MAX_VALUE : maxRows;
    long given = after == null ? 0 : after.rows();
    if (resumable != null && given > 0) {
      rest = resumable.unlimited();
      left = Math.min(left, resumable.limit().count()) - given;
    }
    // A query that goes on before its first row skips its OFFSET again, from wherever it begins.
    boolean tellsProgress = resumable != null && (given > 0 || resumable.limit().offset() == 0);
    List<PositionRange> ranges =
        left > 0 ? PositionRange.of(plan.root()) : List.of(PositionRange.NONE);
    sink.crowdFrom(2 * subscriptions.pieceBytes());
    QueryHandle handle =
        queries.start(
            QueryRequest.ofClient(
                queries.newId(),
                caller,
                sql,
                rest,
                left == Long.MAX_VALUE ? 0 : Math.max(0, left),
                catalog),
            sink,
            latest,
            (query, input) -> {
              LogCursor cursor =
                  follow(query, input, ranges.get(query.circuit().inputs().indexOf(input)));
              if (tellsProgress) {
                reportProgress(query, cursor, sink, cursor.position().event());
              }
              query.attach(List.of(cursor));
            });
    return new Outcome.Result(
        plan.columns(), handle, true, plan.origins(), resumable == null ? null : start);
  }

  private LogCursor follow(RunningQuery query, Pipeline.Input input, PositionRange range) {
    StoredSubscription subscription =
        subscriptions.get(catalog.require(ObjectName.stream(input.scan().stream().name())));
    CursorBounds bounds = new CursorBounds(range.through(), subscriptions.pieceBytes());
    LogCursor cursor;
    if (after == null) {
      subscription.awaitWritten();
      cursor = subscription.follow(query, query.readerOf(input), range.after(), bounds);
    } else {
      cursor = subscription.resume(query, query.readerOf(input), after, bounds);
    }
    start =
        new ReadPosition(
            subscription.identity(), cursor.position().event(), after == null ? 0 : after.rows());
    return cursor;
  }

  /** So a reader whose filter lets few rows through does not go on from far back. */
  private void reportProgress(
      RunningQuery query, LogCursor cursor, ResultSink sink, long reported) {
    var unused =
        queries
            .workers()
            .after(
                PROGRESS_MILLIS,
                () -> {
                  long position = cursor.position().event();
                  if (position > reported) {
                    // Between entries, when the rows of all that it has taken have been given.
                    query.execute(() -> sink.passed(position));
                  }
                  if (cursor.isOpen()) {
                    reportProgress(query, cursor, sink, position);
                  }
                });
  }
}
