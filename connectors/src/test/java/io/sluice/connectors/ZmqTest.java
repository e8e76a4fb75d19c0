package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.zeromq.SocketType;
import org.zeromq.ZContext;
import org.zeromq.ZMQ;

class ZmqTest {
  private final ZContext context = new ZContext();
  private final ZMQ.Socket publisher = bind(context, "tcp://127.0.0.1:*");
  private final String address = publisher.getLastEndpoint();
  private final StreamBinding stream =
      new Fixture().stream("n BIGINT", "TYPE=zmq", "SERVER=" + address, "DATASOURCE=plant");

  @AfterEach
  void stop() {
    context.close();
  }

  @Test
  void theTopicIsTheFirstFrameOrTheFirstWord() {
    try (Recorder recorder = Recorder.open(stream)) {
      awaitSubscription(publisher);
      publisher.send("depot {\"n\":0}");
      publisher.sendMore("plant/a");
      publisher.send("{\"n\":1}");
      publisher.send("plant/b " + "x".repeat(Fixture.MAX_MESSAGE_SIZE + 1));
      publisher.send("plant/b {\"n\": 2}");
      recorder.awaitPayloads(2);

      assertThat(recorder.decode("topic").cleanRows()).containsExactly("1|plant/a", "2|plant/b");
      assertThat(recorder.notices).singleElement().asString().contains("--max-message-size");
    }
  }

  @Test
  void aPublisherThatComesBackIsSubscribedAgain() {
    try (Recorder recorder = Recorder.open(stream);
        ZContext second = new ZContext()) {
      context.close();
      recorder.awaitNotice("disconnected");
      ZMQ.Socket restarted = bind(second, address);
      awaitSubscription(restarted);
      restarted.send("plant {}");

      assertThat(recorder.awaitPayloads(1)).containsExactly("{}");
      assertThat(recorder.notices).endsWith("reconnected");
    }
  }

  @Test
  void aFrameFarOverTheLimitIsNotReceived() {
    try (Recorder recorder = Recorder.open(stream)) {
      awaitSubscription(publisher);
      publisher.send("plant " + "x".repeat(2 << 20));

      assertThat(recorder.awaitNotice("disconnected")).contains("--max-message-size");
      recorder.awaitNotice("reconnected");
      assertThat(recorder.messages).isEmpty();
    }
  }

  @Test
  void anAbsentPublisherIsAnError() {
    context.close();

    Fixture.assertRefused(() -> Recorder.open(stream), "No ZeroMQ publisher", address);
  }

  private static ZMQ.Socket bind(ZContext context, String address) {
    ZMQ.Socket socket = context.createSocket(SocketType.XPUB);
    socket.setReceiveTimeOut(30_000);
    socket.bind(address);
    return socket;
  }

  private static void awaitSubscription(ZMQ.Socket socket) {
    assertThat(socket.recvStr()).isEqualTo("\1plant");
  }
}
