package io.sluice.benchmarks.nexmark;

import io.sluice.benchmarks.harness.Meter;
import java.lang.management.ManagementFactory;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * The CPU time of the process without that of the JIT compiler's threads. Both engines generate
 * code for each query, and to wait each time until the compiler is done would take an hour.
 */
final class WorkClock {
  private static final Pattern COMPILER_MILLIS =
      Pattern.compile("^\"C\\d CompilerThread.* cpu=(\\d+)", Pattern.MULTILINE);

  private WorkClock() {}

  static long nanos() {
    long compilerMillis =
        COMPILER_MILLIS
            .matcher(threadDump())
            .results()
            .mapToLong(thread -> Long.parseLong(thread.group(1)))
            .sum();
    return Meter.processNanos() - 1_000_000 * compilerMillis;
  }

  /** Nothing else shows the time of the JVM's own threads. */
  private static String threadDump() {
    try {
      return (String)
          ManagementFactory.getPlatformMBeanServer()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "threadPrint",
                  new Object[] {new String[0]},
                  new String[] {String[].class.getName()});
    } catch (JMException e) {
      throw new IllegalStateException(e);
    }
  }
}
