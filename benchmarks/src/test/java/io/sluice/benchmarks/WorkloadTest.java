package io.sluice.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class WorkloadTest {
  @ParameterizedTest
  @FieldSource("io.sluice.benchmarks.Workload#ALL")
  void everyPeerGivesSluicesRows(Workload workload) throws Exception {
    Events events = new Events(250_000);
    String expected = checksum(workload, Workload.SLUICE, events);

    assertThat(expected).doesNotStartWith("0 rows");
    for (String peer : workload.peers().keySet()) {
      assertThat(checksum(workload, peer, events)).as(peer).isEqualTo(expected);
    }
    events.temp[0] += 100;
    assertThat(checksum(workload, Workload.SLUICE, events)).isNotEqualTo(expected);
  }

  private static String checksum(Workload workload, String name, Events events) throws Exception {
    try (Contender contender = workload.setUp(name)) {
      return contender.process(events).toString();
    }
  }
}
