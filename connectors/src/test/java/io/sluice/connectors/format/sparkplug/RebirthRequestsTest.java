package io.sluice.connectors.format.sparkplug;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** When a node is asked for a rebirth. */
class RebirthRequestsTest {
  private static final SparkplugTopic DATA = SparkplugTopic.parse("spBv1.0/g/DDATA/n/d");

  private long second;
  private final RebirthRequests requests =
      new RebirthRequests(() -> TimeUnit.SECONDS.toNanos(second));

  @Test
  void aNodeThatDoesNotAnswerIsAskedLessAndLess() {
    assertThat(askUntil(7000, true, false))
        .containsExactly(0L, 5L, 15L, 35L, 75L, 155L, 315L, 635L, 1275L, 2555L, 4355L, 6155L);
    requests.noteBirth(DATA);
    assertThat(askUntil(7020, true, false)).containsExactly(7000L, 7005L, 7015L);
  }

  @Test
  void soIsOneWhoseBirthsLackTheMetric() {
    assertThat(askUntil(80, false, true)).containsExactly(0L, 5L, 15L, 35L, 75L);
  }

  @Test
  void oneThatLosesEachBirthIsAskedEveryFewSeconds() {
    assertThat(askUntil(20, true, true)).containsExactly(0L, 5L, 10L, 15L);
  }

  @Test
  void aRequestThatWasNotSentDoesNotCount() {
    requests.ask(DATA, true, (topic, payload) -> false);
    assertThat(askUntil(1, true, false)).containsExactly(0L);
  }

  @Test
  void oldRequestsMakeRoomForNewOnes() {
    List<String> asked = new ArrayList<>();
    for (int node = 0; node < 300; node++) {
      String topic = "spBv1.0/g/NDATA/" + node + "n".repeat(30_000);
      requests.ask(SparkplugTopic.parse(topic), false, (to, payload) -> asked.add(to));
    }
    assertThat(asked).hasSizeBetween(270, 280);
    second = 5;
    String other = "spBv1.0/g/NDATA/" + "m".repeat(60_000);
    requests.ask(SparkplugTopic.parse(other), false, (to, payload) -> asked.add(to));
    assertThat(asked).endsWith(other.replace("NDATA", "NCMD"));
  }

  /** The seconds at which it asks a node that sends data in each. */
  private List<Long> askUntil(long end, boolean lapsed, boolean answers) {
    List<Long> asked = new ArrayList<>();
    for (; second < end; second++) {
      requests.ask(DATA, lapsed, (topic, payload) -> asked.add(second));
      if (answers) {
        requests.noteBirth(DATA);
      }
    }
    return asked;
  }
}
