package io.sluice.gateway.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Event;
import io.sluice.jdbc.UpdateListener;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A listener that keeps its calls, for a test to take one by one. */
class Heard implements UpdateListener {
  private final BlockingQueue<Object> calls = new LinkedBlockingQueue<>();

  @Override
  public void update(Event[] newEvents, Event[] oldEvents) {
    calls.add(new Event[][] {newEvents, oldEvents});
  }

  @Override
  public void onError(SQLException error) {
    calls.add(error);
  }

  @Override
  public void onEnd() {
    calls.add("end");
  }

  Object next() throws InterruptedException {
    Object call = calls.poll(30, TimeUnit.SECONDS);
    assertThat(call).as("the next call").isNotNull();
    return call;
  }

  /** The new events and the old ones. */
  Event[][] nextUpdate() throws InterruptedException {
    Object call = next();
    assertThat(call).isInstanceOf(Event[][].class);
    return (Event[][]) call;
  }

  String nextAsText() throws InterruptedException {
    return Arrays.deepToString(nextUpdate());
  }

  SQLException nextError() throws InterruptedException {
    return (SQLException) next();
  }

  void assertQuiet() throws InterruptedException {
    assertThat(calls.poll(150, TimeUnit.MILLISECONDS)).isNull();
  }
}
