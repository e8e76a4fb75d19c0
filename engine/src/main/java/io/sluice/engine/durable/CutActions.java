package io.sluice.engine.durable;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.query.RunningQuery;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

/** What other threads want done on a query's task, each at a cut of the journals. */
final class CutActions {
  private record Visit<T>(long cut, Function<RunningQuery, T> action, CompletableFuture<T> result) {
    void make(RunningQuery query) {
      if (!result.isDone()) {
        result.complete(action.apply(query));
      }
    }
  }

  private final Queue<Visit<?>> waiting = new ConcurrentLinkedQueue<>();

  <T> CompletableFuture<T> add(long cut, Function<RunningQuery, T> action) {
    Visit<T> visit = new Visit<>(cut, action, new CompletableFuture<>());
    waiting.add(visit);
    return visit.result;
  }

  /** Called on the query's task, when no entry up to {@code complete} is left for it. */
  void make(long complete, RunningQuery query) {
    for (Iterator<Visit<?>> visits = waiting.iterator(); visits.hasNext(); ) {
      Visit<?> visit = visits.next();
      if (visit.cut <= complete) {
        visit.make(query);
        visits.remove();
      }
    }
  }

  void fail(SluiceException reason) {
    for (Visit<?> visit; (visit = waiting.poll()) != null; ) {
      visit.result.completeExceptionally(reason);
    }
  }
}
