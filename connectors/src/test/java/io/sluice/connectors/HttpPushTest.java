package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.httppush.Delivery;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class HttpPushTest {
  private final Fixture fixture = new Fixture();
  private final StreamBinding stream =
      fixture.stream("n BIGINT", "TYPE=httppush", "DATASOURCE=api/data");

  @Test
  void aBodyReachesEveryInstanceOnItsPathAndNoOther() throws InterruptedException {
    assertThat(push("/api/data", "{}")).isEqualTo(Delivery.NO_LISTENER);
    try (Recorder first = Recorder.open(stream);
        Recorder second = Recorder.open(stream)) {
      assertThat(push("/api/other", "{}")).isEqualTo(Delivery.NO_LISTENER);
      assertThat(push("/api/data", " ".repeat(Fixture.MAX_MESSAGE_SIZE + 1)))
          .isEqualTo(Delivery.TOO_LARGE);
      assertThat(push("/api/data/", "{\"n\":1}")).isEqualTo(Delivery.ACCEPTED);

      for (Recorder recorder : List.of(first, second)) {
        recorder.awaitPayloads(1);
        assertThat(recorder.decode("TOPIC").cleanRows()).containsExactly("1|/api/data");
        assertThat(recorder.notices).singleElement().asString().contains("--max-message-size");
      }
    }
    assertThat(push("/api/data", "{}")).isEqualTo(Delivery.NO_LISTENER);
  }

  @Test
  void closingFreesASenderThatIsHeldBack() throws Exception {
    Recorder held = Recorder.openHeld(stream);
    FutureTask<Integer> sender =
        new FutureTask<>(
            () -> {
              int accepted = 0;
              while (push("/api/data", " ".repeat(Fixture.MAX_MESSAGE_SIZE)) == Delivery.ACCEPTED) {
                accepted++;
              }
              return accepted;
            });
    Thread thread = new Thread(sender);
    thread.start();
    Recorder.awaitTrue(() -> thread.getState() == Thread.State.TIMED_WAITING);
    held.close();

    assertThat(sender.get()).isBetween(1, 20);
  }

  private Delivery push(String path, String body) throws InterruptedException {
    return fixture.connectors.deliver(path, Fixture.bytes(body));
  }
}
