package io.sluice.tck.jdbc;

import io.sluice.jdbc.Event;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;

/** A subscriber that keeps the column {@code v} of what it is given. */
final class Recorder implements Flow.Subscriber<Event> {
  private final List<Object> values = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> end = new CompletableFuture<>();
  private volatile Flow.Subscription subscription;

  @Override
  public void onSubscribe(Flow.Subscription given) {
    subscription = given;
  }

  @Override
  public void onNext(Event event) {
    values.add(event.get("v"));
  }

  @Override
  public void onError(Throwable error) {
    end.completeExceptionally(error);
  }

  @Override
  public void onComplete() {
    end.complete(true);
  }

  void request(long count) {
    subscription.request(count);
  }

  void cancel() {
    subscription.cancel();
  }

  List<Object> values() {
    return values;
  }

  /** Throws the error that it ended with. */
  void awaitEnd() throws Throwable {
    try {
      end.get();
    } catch (ExecutionException e) {
      throw e.getCause();
    }
  }
}
