package io.sluice.engine.durable;

import io.sluice.core.spi.SluiceException;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/** What other threads want done on a query's task, each once the query has passed some entry. */
final class CutActions {
  private record Action<T>(long cut, Supplier<T> work, CompletableFuture<T> result) {
    void run() {
      if (!result.isDone()) {
        result.complete(work.get());
      }
    }
  }

  private final Queue<Action<?>> waiting = new ConcurrentLinkedQueue<>();

  <T> CompletableFuture<T> add(long cut, Supplier<T> work) {
    Action<T> action = new Action<>(cut, work, new CompletableFuture<>());
    waiting.add(action);
    return action.result;
  }

  /** Called on the query's task, between two entries. None runs before one with an earlier cut. */
  void runDue(LongPredicate hasPassed) {
    long unpassed = Long.MAX_VALUE;
    for (Iterator<Action<?>> actions = waiting.iterator(); actions.hasNext(); ) {
      Action<?> action = actions.next();
      if (action.cut < unpassed && hasPassed.test(action.cut)) {
        action.run();
        actions.remove();
      } else {
        unpassed = Math.min(unpassed, action.cut);
      }
    }
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  void fail(SluiceException reason) {
    for (Action<?> action; (action = waiting.poll()) != null; ) {
      action.result.completeExceptionally(reason);
    }
  }
}
