package io.sluice.benchmarks.growth;

import io.sluice.benchmarks.engine.EventBlock;
import io.sluice.benchmarks.engine.EventGenerator;
import io.sluice.benchmarks.engine.SluiceQuery;
import io.sluice.benchmarks.engine.Workload;
import io.sluice.benchmarks.harness.Checksum;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import java.sql.SQLException;
import java.util.concurrent.ExecutionException;

/** Runs {@code tumble} with a million devices in each window, and finds the heap that one holds. */
final class ManyKeys {
  private static final int WINDOWS = 4;
  private static final long WINDOW_MILLIS = 10_000;

  private ManyKeys() {}

  static Measurement measure(Scale scale)
      throws SQLException, ExecutionException, InterruptedException {
    int devices = scale == Scale.FULL ? 1_000_000 : EventGenerator.BLOCK_SIZE;
    EventGenerator generator = new EventGenerator();
    Checksum expected = new Checksum();
    double heap = 0;
    try (SluiceQuery query = new SluiceQuery(Workload.TUMBLE, 1)) {
      long made = 0;
      while (made < (long) WINDOWS * devices) {
        EventBlock block = generator.get();
        // Each window has devices of its own, with one event each.
        for (int index = 0; index < block.count; index++, made++) {
          block.device[index] = "device-" + made;
          block.ts[index] = EventGenerator.START + made * WINDOW_MILLIS / devices;
          long start = EventGenerator.START + made / devices * WINDOW_MILLIS;
          expected
              .add(start)
              .add(block.device[index])
              .add(1L)
              .add(block.temp[index])
              .add(block.temp[index])
              .endRow();
        }
        query.append(block);
        if (made % devices == 0) {
          heap = Math.max(heap, Usage.heapMebibytes());
        }
      }
      query.end().require(expected);
    }
    return new Measurement(heap, Measurement.CHECKED);
  }
}
