package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.source.httppush.Delivery;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class HttpPushTest {
  private final Fixture fixture = new Fixture();
  private final StreamBinding stream =
      fixture.stream("n BIGINT", "TYPE=httppush", "DATASOURCE=api/data");

  @Test
  void aBodyReachesEveryInstanceOnItsPathAndNoOther() throws InterruptedException {
    assertThat(push("/api/data", "{}")).isEqualTo(Delivery.Kind.NO_LISTENER);
    try (Recorder first = Recorder.open(stream);
        Recorder second = Recorder.open(stream)) {
      assertThat(push("/api/other", "{}")).isEqualTo(Delivery.Kind.NO_LISTENER);
      assertThat(push("/api/data", " ".repeat(Fixture.MAX_MESSAGE_SIZE + 1)))
          .isEqualTo(Delivery.Kind.TOO_LARGE);
      assertThat(push("/api/data/", "{\"n\":1}")).isEqualTo(Delivery.Kind.ACCEPTED);

      for (Recorder recorder : List.of(first, second)) {
        recorder.awaitPayloads(1);
        assertThat(recorder.decode("TOPIC").cleanRows()).containsExactly("1|/api/data");
        assertThat(recorder.notices).singleElement().asString().contains("--max-message-size");
      }
    }
    assertThat(push("/api/data", "{}")).isEqualTo(Delivery.Kind.NO_LISTENER);
  }

  @Test
  void closingFreesASenderThatIsHeldBack() throws Exception {
    Recorder held = Recorder.openHeld(stream);
    FutureTask<Integer> sender =
        new FutureTask<>(
            () -> {
              int accepted = 0;
              while (push("/api/data", " ".repeat(Fixture.MAX_MESSAGE_SIZE))
                  == Delivery.Kind.ACCEPTED) {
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

  @Test
  void theSendersToAJournalledStreamWaitTogetherForItsDisk() throws Exception {
    List<CompletableFuture<Optional<String>>> answers = new ArrayList<>();
    try (Recorder recorder = Recorder.resume(stream, "s", List.of())) {
      for (int i = 0; i < 3; i++) {
        answers.add(fixture.connectors.deliver("/api/data", Fixture.bytes("{}")).refusal());
      }
      recorder.awaitPayloads(3);
      assertThat(answers).noneMatch(CompletableFuture::isDone);

      recorder.messages.get(0).acknowledge();
      recorder.messages.get(1).refuse("The disk is full");
      assertThat(answers.get(0).get()).isEmpty();
      assertThat(answers.get(1).get()).contains("The disk is full");
      assertThat(answers.get(2)).isNotDone();
    }
    assertThat(answers.get(2).get()).contains("The stream was closed");
  }

  private Delivery.Kind push(String path, String body) throws InterruptedException {
    return fixture.connectors.deliver(path, Fixture.bytes(body)).kind();
  }
}
