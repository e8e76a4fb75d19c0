package io.sluice.connectors.client.mqtt;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.eclipse.paho.mqttv5.client.internal.NetworkModule;
import org.slf4j.LoggerFactory;

/** A channel as either of Paho's clients uses it, with its input filtered. */
final class GuardedNetwork
    implements NetworkModule, org.eclipse.paho.client.mqttv3.internal.NetworkModule {
  /** Paho checks an address, but is never to use it. */
  static final String UNUSED_ADDRESS = "tcp://unused";

  private static final int BUFFER_BYTES = 32 << 10;

  private final BrokerChannel channel;
  private final IncomingQueue incoming;
  private final Function<InputStream, PacketFilter> filters;
  private final CountDownLatch written = new CountDownLatch(1);
  private final AtomicInteger announced = new AtomicInteger();

  GuardedNetwork(
      BrokerChannel channel, IncomingQueue incoming, Function<InputStream, PacketFilter> filters) {
    this.channel = channel;
    this.incoming = incoming;
    this.filters = filters;
  }

  /** Says that Paho is about to be given a packet, so that those before it can wait for it. */
  void announce() {
    announced.incrementAndGet();
  }

  @Override
  public void start() throws IOException {
    try {
      channel.open();
    } catch (IOException e) {
      incoming.end(e);
      throw e;
    }
  }

  @Override
  public InputStream getInputStream() throws IOException {
    Thread starter = Thread.currentThread();
    InputStream paced =
        new FilterInputStream(channel.input()) {
          @Override
          public int read(byte[] target, int offset, int length) throws IOException {
            awaitFirstWrite(starter);
            incoming.handOver();
            return in.read(target, offset, length);
          }
        };
    PacketFilter filter = filters.apply(new BufferedInputStream(paced, BUFFER_BYTES));
    return new InputStream() {
      private ByteBuffer packet = ByteBuffer.allocate(0);

      @Override
      public int read() throws IOException {
        try {
          packet = packet.hasRemaining() ? packet : filter.next();
          return packet.get() & 0xFF;
        } catch (IOException | RuntimeException e) {
          incoming.end(e instanceof IOException known ? known : MqttFailures.notMqtt());
          // Paho would go on after a timeout, and die without a word of anything unchecked.
          throw new IOException(e);
        }
      }

      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        // Paho reads a packet's first byte alone.
        int count = Math.min(length, packet.remaining());
        packet.get(target, offset, count);
        return count;
      }
    };
  }

  /** A write never fails: the reader finds out for itself, after the input that may say why. */
  @Override
  public OutputStream getOutputStream() throws IOException {
    return new FilterOutputStream(new BufferedOutputStream(channel.output(), BUFFER_BYTES)) {
      @Override
      public void write(byte[] bytes, int offset, int length) {
        written.countDown();
        try {
          out.write(bytes, offset, length);
        } catch (IOException e) {
          noteFailure(e);
        }
      }

      @Override
      public void flush() {
        try {
          if (announced.updateAndGet(count -> Math.max(0, count - 1)) == 0) {
            out.flush();
          }
        } catch (IOException e) {
          noteFailure(e);
        }
      }
    };
  }

  @Override
  public void stop() {
    incoming.end(MqttFailures.notMqtt());
    channel.close();
  }

  @Override
  public String getServerURI() {
    return UNUSED_ADDRESS;
  }

  /**
   * Paho waits for ever for a thread of its own that ends while the others are starting. It also
   * sleeps 100 ms for each, in which a broker's queue can overflow.
   */
  private void awaitFirstWrite(Thread starter) throws InterruptedIOException {
    try {
      while (!written.await(1, TimeUnit.MILLISECONDS)) {
        starter.interrupt();
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }

  private static void noteFailure(IOException failure) {
    LoggerFactory.getLogger(GuardedNetwork.class).debug("The connection has ended", failure);
  }
}
