package io.sluice.benchmarks.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Compares combined batch windows, and prev in each kind of window, with the real Esper. */
class EsperDataWindowsTest {
  @Test
  void giveTheRowsOfEsper() throws Exception {
    List<String> queries = new ArrayList<>();
    List<String> batches =
        List.of("length_batch(3)", "time_batch(72 msec)", "time_length_batch(72 msec, 3)");
    for (String groups : List.of("", "#groupwin(k)")) {
      for (String window : batches) {
        queries.add("id, prev(1, id), prev(2, v) from S0%s#%s".formatted(groups, window));
        for (String other : List.of("unique(v)", "firstunique(v)", "length(4)", "sort(4, v)")) {
          queries.add("id from S0%s#%s#%s".formatted(groups, other, window));
        }
      }
      for (String window :
          List.of("length(3)", "time(72 msec)", "ext_timed(id, 6 msec)", "sort(3, v desc)")) {
        queries.add(
            "id, prev(0, id), prev(1, id), prev(2, v) from S0%s#%s".formatted(groups, window));
      }
    }
    EsperPatternsTest.compare(queries, new Random(1), false);
  }
}
