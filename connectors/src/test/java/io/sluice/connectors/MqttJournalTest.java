package io.sluice.connectors;

import static io.sluice.connectors.Fixture.assertFails;
import static io.sluice.connectors.Fixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kept sessions, and the sink. */
class MqttJournalTest {
  @TempDir private static Path directory;
  private static TestBroker broker;

  private final Fixture fixture = new Fixture(broker.url(), directory);

  @BeforeAll
  static void start() throws Exception {
    broker = new TestBroker(directory, 0);
    Files.writeString(directory.resolve("secret"), TestBroker.PASSWORD + "\n");
  }

  @AfterAll
  static void stop() throws IOException {
    broker.close();
  }

  @Test
  void whatWasNotAcknowledgedComesAgainWithWhatWasPublishedMeanwhile() throws Exception {
    StreamBinding stream = fixture.stream("", "DATASOURCE=kept", "QOS=2");
    Message stale;
    try (Recorder first = Recorder.resume(stream, "a", List.of())) {
      broker.publish("kept", "1");
      broker.publish("kept", "x".repeat(Fixture.MAX_MESSAGE_SIZE + 1));
      broker.publish("kept", "2");
      first.awaitPayloads(2);
      first.messages.get(0).acknowledge();
      first.rejected.get(0).acknowledge();
      stale = first.messages.get(1);
      Recorder.awaitTrue(() -> broker.backlogs("kept").equals(List.of(1L)));
    }
    broker.publish("kept", "3");

    for (int restart = 0; restart < 2; restart++) {
      try (Recorder next = Recorder.resume(stream, "a", List.of())) {
        assertThat(next.awaitPayloads(2)).containsExactly("2", "3");
        assertThat(next.notices).isEmpty();
        stale.acknowledge();
      }
    }
    stream.forget("a");
    Recorder.awaitTrue(() -> broker.backlogs("kept").isEmpty());
  }

  @Test
  void aBacklogThatFillsEveryBufferDoesNotHoldUpTheStart() throws Exception {
    StreamBinding stream = fixture.stream("", "DATASOURCE=backlog");
    Recorder.resume(stream, "b", List.of()).close();
    List<String> sent = IntStream.range(0, 80).mapToObj(i -> i + " ".repeat(60_000)).toList();
    for (String payload : sent) {
      broker.publish("backlog", payload);
    }

    try (Recorder recorder = Recorder.resume(stream, "b", List.of())) {
      for (int i = 0; i < sent.size(); i++) {
        int next = i;
        Recorder.awaitTrue(() -> recorder.messages.size() > next);
        recorder.messages.get(next).acknowledge();
      }
      assertThat(recorder.awaitPayloads(sent.size()).equals(sent)).isTrue();
    }
  }

  @Test
  void aChangedTopicLeavesTheOldOneBehind() throws Exception {
    Recorder.resume(fixture.stream("", "DATASOURCE=old"), "c", List.of()).close();
    broker.publish("old", "queued");

    try (Recorder recorder =
        Recorder.resume(fixture.stream("", "DATASOURCE=new"), "c", List.of())) {
      broker.publish("old", "later");
      broker.publish("new", "wanted");
      assertThat(recorder.awaitPayloads(1)).containsExactly("wanted");
      Recorder.awaitTrue(() -> broker.backlogs("old").isEmpty());
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 50", "1, 1200", "2, 50"})
  void aSinkPublishesItsRowsInOrder(int qos, int count) throws Exception {

    fixture.createConnection(
        "c", "SERVER=" + broker.url(), "USERNAME=ann", "PASSWORD_FILE=secret", "CLIENT_ID=one");
    String topic = "DATASOURCE=out" + qos;
    try (Recorder recorder = Recorder.open(fixture.stream("", topic, "CONF_KEY=c"));
        SinkWriter writer =
            fixture.writer("n BIGINT", topic, "CONF_KEY=c", "QOS=" + qos, "SEND_ERROR=true")) {
      assertThat(writer.write(LongStream.range(0, count).mapToObj(n -> row(n)).toList())).isEmpty();
      writer.writeError("bad \"row\"");

      assertThat(recorder.awaitPayloads(count + 1))
          .startsWith(
              IntStream.range(0, count).mapToObj(n -> "{\"n\":" + n + "}").toArray(String[]::new))
          .endsWith("{\"error\":\"bad \\\"row\\\"\"}");
      assertThat(recorder.notices).isEmpty();
    }
  }

  @Test
  void aSinkOutlivesItsBroker(@TempDir Path elsewhere) throws Exception {
    TestBroker first = new TestBroker(elsewhere, 0);
    int port = first.port(0);
    Fixture own = new Fixture(first.url(), null);
    try (SinkWriter writer = own.writer("n BIGINT", "DATASOURCE=t", "RETAINED=true")) {
      writer.write(List.of(row(1L)));
      first.close();
      assertFails(
          ErrorCode.SOURCE_UNAVAILABLE, () -> writer.write(List.of(row(2L))), "publish to 't'");
      assertThatNoException().isThrownBy(() -> own.stream("", "DATASOURCE=t").forget("dropped"));

      try (TestBroker unused = new TestBroker(elsewhere, port)) {
        writer.write(List.of(row(2L)));
        try (Recorder later = Recorder.open(own.stream("", "DATASOURCE=t"))) {
          assertThat(later.awaitPayloads(1)).containsExactly("{\"n\":2}");
        }
      }
    }
  }
}
