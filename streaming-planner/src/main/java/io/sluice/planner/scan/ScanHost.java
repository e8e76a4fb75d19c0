package io.sluice.planner.scan;

import io.sluice.core.operator.OperatorContext;
import java.util.function.Supplier;

/**
 * What reading a scan asks of its query. Only the query's own thread may call what does not say
 * more.
 */
public interface ScanHost extends OperatorContext {
  /** How many other threads may help at one time. */
  int helpers();

  /** Starts the work on another thread, unless no processor is free. */
  boolean tryHelp(Runnable work);

  /** Whether another query waits for a processor. For any thread. */
  boolean isContended();

  /** Runs work that may wait for long, and leaves the processor to others meanwhile. */
  <T> T waitFor(Supplier<T> work);

  /** Counts rows that were read. For any thread. */
  void countRows(long rows);

  /** Counts the bytes that were read ahead, or for a negative number given on. For any thread. */
  void countReadAhead(long bytes);

  /** Counts the bytes that a helper's expressions hold more or less. For any thread. */
  default void countValues(long bytes) {}

  /** How many bytes the query should hold at most, given what all others hold now. */
  long memoryAllowance();
}
