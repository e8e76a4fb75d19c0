package io.sluice.connectors.client.mqtt;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.internal.NetworkModule;

/**
 * Paho's connection, with its input filtered. Paho waits for ever for a thread of its own that ends
 * while the others are starting, so nothing may end one before the first packet is written.
 */
final class GuardedNetwork implements NetworkModule {
  private final NetworkModule network;
  private final UnaryOperator<InputStream> filter;
  private final CompletableFuture<Void> written = new CompletableFuture<>();
  private boolean started;
  private boolean abandoned;

  GuardedNetwork(NetworkModule network, UnaryOperator<InputStream> filter) {
    this.network = network;
    this.filter = filter;
  }

  /** Returns once Paho's threads have either all started or never will. */
  void settle() {
    synchronized (this) {
      abandoned = true;
      if (!started) {
        return;
      }
    }
    awaitFirstWrite();
  }

  @Override
  public void start() throws IOException, MqttException {
    network.start();
    synchronized (this) {
      if (abandoned) {
        network.stop();
        throw new InterruptedIOException("The client was closed");
      }
      started = true;
    }
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return new FilterInputStream(filter.apply(network.getInputStream())) {
      @Override
      public int read() throws IOException {
        awaitFirstWrite();
        return in.read();
      }

      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        awaitFirstWrite();
        return in.read(target, offset, length);
      }
    };
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    return new FilterOutputStream(network.getOutputStream()) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        written.complete(null);
        out.write(bytes, offset, length);
      }
    };
  }

  @Override
  public void stop() throws IOException {
    network.stop();
  }

  @Override
  public String getServerURI() {
    return network.getServerURI();
  }

  private void awaitFirstWrite() {
    if (!written.isDone()) {
      written.completeOnTimeout(null, Broker.TIMEOUT.toMillis(), TimeUnit.MILLISECONDS).join();
    }
  }
}
