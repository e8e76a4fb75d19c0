package io.sluice.engine.durable;

import io.sluice.core.spi.SluiceException;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/** What other threads want done on a query's task, each once the query has passed some entry. */
final class CutActions {
  private record Action<T>(
      long cut, Supplier<T> work, Consumer<T> discard, CompletableFuture<T> result) {
    void run() {
      if (!result.isDone()) {
        T value = work.get();
        if (!result.complete(value)) {
          discard.accept(value);
        }
      }
    }
  }

  private final Queue<Action<?>> waiting = new ConcurrentLinkedQueue<>();

  /** A value that comes when its result has been cancelled goes to {@code discard}. */
  <T> CompletableFuture<T> add(long cut, Supplier<T> work, Consumer<T> discard) {
    Action<T> action = new Action<>(cut, work, discard, new CompletableFuture<>());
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
