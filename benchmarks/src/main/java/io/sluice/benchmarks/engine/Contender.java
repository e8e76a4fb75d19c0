package io.sluice.benchmarks.engine;

import io.sluice.benchmarks.harness.Checksum;
import java.util.Iterator;

/** One way to compute a workload. */
public interface Contender {
  /** Sets itself up, takes every block, ends the input and consumes every result. */
  Checksum process(Iterator<EventBlock> blocks) throws Exception;
}
