package io.sluice.connectors.mqtt;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Reconnector;
import io.sluice.connectors.support.SourceThread;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One topic filter at one broker. Each instance has its own client, and reconnects by itself. */
record MqttSource(
    Broker broker, String filter, int qos, Optional<String> clientId, ClientIds clientIds)
    implements Source {
  @Override
  public List<Field> metadata() {
    return List.of(new Field("topic", DataType.STRING), new Field("qos", DataType.BIGINT));
  }

  @Override
  public SourceInstance open(Codec codec, SourceListener listener) {
    String id = clientIds.take(clientId);
    Supplier<Reconnector.Link> opener = () -> Subscription.open(broker, id, filter, qos);
    Reconnector.Link first;
    try {
      first = opener.get();
    } catch (RuntimeException e) {
      clientIds.release(id);
      throw e;
    }
    return SourceThread.start(
        "mqtt " + filter,
        listener,
        guarded -> {
          try {
            new Reconnector(opener).run(first, guarded);
          } finally {
            clientIds.release(id);
          }
        });
  }
}
