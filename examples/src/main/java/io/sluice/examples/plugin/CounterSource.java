package io.sluice.examples.plugin;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.spi.SourceType;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** {@code TYPE='counter'} gives the JSON messages {@code {"n":1}}, {@code {"n":2}} and so on. */
public final class CounterSource implements SourceType {
  private static final Option<Long> UP_TO =
      Option.number("UP_TO", 1, Integer.MAX_VALUE, "It is the last number.")
          .visible()
          .withDefault("10");

  @Override
  public String name() {
    return "counter";
  }

  @Override
  public List<Option<?>> streamOptions() {
    return List.of(UP_TO);
  }

  @Override
  public Source define(Options options, Environment environment) {
    return new Counter(options.get(UP_TO));
  }

  private record Counter(long last) implements Source {
    /** Each query counts from 1, and a slow reader makes the count wait. */
    @Override
    public boolean isHistorical() {
      return true;
    }

    @Override
    public SourceInstance open(Codec codec, SourceListener listener) {
      Thread thread = new Thread(() -> count(listener), "counter");
      thread.setDaemon(true);
      thread.start();
      return () -> stop(thread);
    }

    private void count(SourceListener listener) {
      try {
        for (long n = 1; n <= last && !Thread.currentThread().isInterrupted(); n++) {
          byte[] payload = ("{\"n\":" + n + "}").getBytes(StandardCharsets.UTF_8);
          listener.onMessage(new Message(payload, List.of()));
        }
        if (!Thread.currentThread().isInterrupted()) {
          listener.onEnd();
        }
      } catch (InterruptedException closed) {
        Thread.currentThread().interrupt();
      }
    }

    private static void stop(Thread thread) {
      thread.interrupt();
      try {
        // When the listener itself closes the source, the interrupt ends this wait at once.
        thread.join();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
