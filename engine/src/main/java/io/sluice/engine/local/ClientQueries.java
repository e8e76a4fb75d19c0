package io.sluice.engine.local;

import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.api.ReadPosition;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.query.QueryRequest;
import io.sluice.engine.subscription.SubscriptionQuery;
import io.sluice.engine.table.Transaction;
import io.sluice.engine.visibility.Visibility;
import io.sluice.planner.PlanCache;
import io.sluice.planner.plan.Plan;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts one caller's planned queries, on what that caller may see. */
final class ClientQueries {
  private final EngineParts parts;
  private final Caller caller;
  private final Visibility visibility;
  private final Transaction transaction;

  ClientQueries(EngineParts parts, Caller caller, Visibility visibility, Transaction transaction) {
    this.parts = parts;
    this.caller = caller;
    this.visibility = visibility;
    this.transaction = transaction;
  }

  Outcome.Result startSelect(
      String sql, PlanCache.Bound select, long maxRows, Catalog now, ResultSink sink) {
    Supplier<Outcome.Result> start =
        () ->
            visibility.start(
                select.plan(),
                now,
                plan ->
                    parts.plainSelects.start(
                        caller, sql, plan, select.runValues(), maxRows, now, transaction, sink));
    if (!select.statement().forUpdate()) {
      return start.get();
    }
    return transaction.statement(
        () -> {
          transaction.lock();
          return start.get();
        });
  }

  Outcome.Result startContinuous(
      String sql,
      Plan plan,
      long maxRows,
      @Nullable ReadPosition after,
      Catalog now,
      ResultSink sink) {
    return visibility.start(
        plan,
        now,
        visible ->
            after != null || SubscriptionQuery.isOne(visible)
                ? new SubscriptionQuery(parts.subscriptions, parts.queries, visible, now, after)
                    .start(caller, sql, maxRows, sink, parts.catalog::current)
                : openQuery(sql, visible, maxRows, now, sink));
  }

  private Outcome.Result openQuery(
      String sql, Plan plan, long maxRows, Catalog now, ResultSink sink) {
    QueryRequest request =
        QueryRequest.ofClient(parts.queries.newId(), caller, sql, plan, maxRows, now);
    return new Outcome.Result(
        plan.columns(),
        parts.queries.start(request, sink, parts.catalog::current, parts.durables),
        !plan.streams().isEmpty(),
        plan.origins());
  }
}
