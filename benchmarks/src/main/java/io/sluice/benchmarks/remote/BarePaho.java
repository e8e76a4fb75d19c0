package io.sluice.benchmarks.remote;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOConsumer;
import org.eclipse.paho.client.mqttv3.IMqttDeliveryToken;
import org.eclipse.paho.client.mqttv3.MqttCallback;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** A Paho client at QoS 1. It parses nothing, and only compares each payload with the one sent. */
final class BarePaho implements Subscriber, AutoCloseable {
  /** The messages of one call of {@link #receive}. */
  private final class Reception implements MqttCallback {
    private final List<byte[]> payloads;
    private final long[] times;
    private final CompletableFuture<long[]> done = new CompletableFuture<>();
    private int number;

    Reception(List<byte[]> payloads) {
      this.payloads = payloads;
      this.times = new long[payloads.size()];
    }

    @Override
    public void messageArrived(String topic, MqttMessage message) throws IOException {
      onMessage.accept(message.getPayload());
      times[number] = System.nanoTime();
      if (!Arrays.equals(message.getPayload(), payloads.get(number))) {
        throw new IOException("The message " + number + " did not come in its turn");
      }
      if (++number == times.length) {
        done.complete(times);
      }
    }

    @Override
    public void connectionLost(Throwable cause) {
      done.completeExceptionally(cause);
    }

    @Override
    public void deliveryComplete(IMqttDeliveryToken token) {}
  }

  private final MqttClient client;
  private final IOConsumer<byte[]> onMessage;

  /** A message counts as received once {@code onMessage} has returned. */
  BarePaho(Mosquitto broker, IOConsumer<byte[]> onMessage) throws MqttException {
    this.onMessage = onMessage;
    client = new MqttClient(broker.url(), "bare", new MemoryPersistence());
    client.connect();
    client.subscribe(SocketPublisher.TOPIC, 1);
  }

  @Override
  public long[] receive(Readings readings, Sending sending) throws Exception {
    Reception reception = new Reception(readings.payloads());
    client.setCallback(reception);
    sending.run();
    return reception.done.get(1, TimeUnit.MINUTES);
  }

  @Override
  public void close() throws MqttException {
    try (client) {
      client.disconnect();
    }
  }
}
