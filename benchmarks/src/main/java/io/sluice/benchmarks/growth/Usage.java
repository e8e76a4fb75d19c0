package io.sluice.benchmarks.growth;

import io.sluice.benchmarks.engine.EventBlock;
import io.sluice.benchmarks.engine.EventGenerator;
import io.sluice.benchmarks.harness.Meter;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;

/** What this process uses. */
final class Usage {
  interface Work {
    void take(EventBlock block) throws SQLException;
  }

  private Usage() {}

  /** After a full collection. */
  static double heapMebibytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / (double) (1 << 20);
  }

  /** The CPU time of all threads while so many events are taken, less that of making them. */
  static long nanos(EventGenerator generator, long events, Work work) throws SQLException {
    long start = Meter.processNanos();
    long making = 0;
    for (long made = 0; made < events; made += EventGenerator.BLOCK_SIZE) {
      making -= ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      EventBlock block = generator.get();
      making += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      work.take(block);
    }
    return Meter.processNanos() - start - making;
  }
}
