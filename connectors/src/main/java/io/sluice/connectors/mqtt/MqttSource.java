package io.sluice.connectors.mqtt;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.SourceThread;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One topic filter at one broker. Each instance has its own client, and reconnects by itself. */
record MqttSource(
    Broker broker, String filter, int qos, Optional<String> clientId, ClientIds clientIds)
    implements Source {
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 5_000;

  @Override
  public List<Field> metadata() {
    return List.of(new Field("topic", DataType.STRING), new Field("qos", DataType.BIGINT));
  }

  @Override
  public SourceInstance open(Codec codec, SourceListener listener) {
    String id = clientIds.take(clientId);
    try {
      Subscription first = Subscription.open(broker, id, filter, qos);
      return SourceThread.start("mqtt " + filter, listener, guarded -> run(first, id, guarded));
    } catch (RuntimeException e) {
      clientIds.release(id);
      throw e;
    }
  }

  private void run(Subscription first, String id, SourceListener listener)
      throws InterruptedException {
    try {
      Subscription subscription = first;
      long pause = FIRST_PAUSE_MILLIS;
      while (true) {
        long start = System.nanoTime();
        String reason;
        try (Subscription current = subscription) {
          if (!current.equals(first)) {
            listener.onReconnected();
          }
          reason = current.deliverTo(listener);
        }
        listener.onDisconnected(reason);
        // A broker that accepts and then drops the client at once is also given more time.
        if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) > LONGEST_PAUSE_MILLIS) {
          pause = FIRST_PAUSE_MILLIS;
        }
        subscription = null;
        while (subscription == null) {
          Thread.sleep(pause);
          pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
          subscription = tryAgain(id);
        }
      }
    } finally {
      clientIds.release(id);
    }
  }

  private @Nullable Subscription tryAgain(String id) {
    try {
      return Subscription.open(broker, id, filter, qos);
    } catch (SluiceException stillUnavailable) {
      return null;
    }
  }
}
