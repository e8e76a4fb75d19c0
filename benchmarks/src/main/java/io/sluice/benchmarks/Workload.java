package io.sluice.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;

/** A query, and the peers that compute the same rows, by name. */
record Workload(String name, String query, Map<String, Callable<Contender>> peers) {
  static final String SLUICE = "Sluice";

  static final List<Workload> ALL =
      List.of(
          new Workload(
              "tumble",
              """
              SELECT STREAM window_start, device, COUNT(*), AVG(temp), MAX(temp)
              FROM TABLE(TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '10' SECOND))
              GROUP BY window_start, window_end, device
              """,
              Map.of("hand-written loop", TumbleLoop::new)));

  static Optional<Workload> named(String name) {
    return ALL.stream().filter(workload -> workload.name.equals(name)).findFirst();
  }

  Contender setUp(String contender) throws Exception {
    return contender.equals(SLUICE)
        ? new SluiceContender(query)
        : requireNonNull(peers.get(contender)).call();
  }
}
