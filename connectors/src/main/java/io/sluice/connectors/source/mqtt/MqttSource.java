package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.ClientIds;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Reconnector;
import io.sluice.connectors.support.SourceThread;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One topic filter at one broker. Each instance has its own client, and reconnects by itself. */
record MqttSource(Broker broker, String filter, int qos, KeptSessions sessions) implements Source {
  private static final Logger LOG = LoggerFactory.getLogger(MqttSource.class);

  @Override
  public List<Field> metadata() {
    return List.of(new Field("topic", DataType.STRING), new Field("qos", DataType.BIGINT));
  }

  @Override
  public SourceInstance open(Codec codec, SourceListener listener) {
    String id = ClientIds.take(broker.clientId());
    try {
      return start(
          new MqttSubscription.Request(broker, id, filter, qos, false),
          listener,
          () -> ClientIds.release(id));
    } catch (RuntimeException e) {
      ClientIds.release(id);
      throw e;
    }
  }

  @Override
  public SourceInstance resume(Codec codec, SourceListener listener, Resumption resumption) {
    MqttSubscription.Request session = session(resumption.identity());
    sessions.use(resumption.identity(), session);
    return start(session, listener, () -> {});
  }

  @Override
  public void forget(String identity) {
    sessions.forget(identity, session(identity));
  }

  // At QoS 2 Paho takes a message over from the broker before anyone could store it.
  private MqttSubscription.Request session(String identity) {
    String id = ClientIds.stable(broker.clientId(), identity, filter);
    return new MqttSubscription.Request(broker, id, filter, Math.min(qos, 1), true);
  }

  private SourceInstance start(
      MqttSubscription.Request request, SourceListener listener, Runnable afterwards) {
    MqttSubscription first = MqttSubscription.open(request);
    return SourceThread.start(
        "mqtt " + filter,
        listener,
        guarded -> {
          try {
            new Reconnector(() -> reopen(request)).run(first, guarded);
          } finally {
            afterwards.run();
          }
        });
  }

  private MqttSubscription reopen(MqttSubscription.Request request) {
    MqttSubscription subscription = MqttSubscription.open(request);
    // MQTT 3.1 does not say whether a session was kept.
    if (request.persistent() && !subscription.sessionWasKept() && !broker.speaksOldVersion()) {
      LOG.warn(
          "The MQTT broker {} has lost its session for '{}', and with it what was published"
              + " meanwhile; turn on the broker's persistence",
          broker.server(),
          filter);
    }
    return subscription;
  }
}
