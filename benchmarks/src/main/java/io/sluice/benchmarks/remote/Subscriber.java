package io.sluice.benchmarks.remote;

import java.io.IOException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** One way from the broker's topic to a program. */
interface Subscriber {
  /** Sends the messages. */
  interface Sending {
    void run() throws IOException, InterruptedException;
  }

  /**
   * Takes the readings while they are sent, and throws unless they are right.
   *
   * @return for each, the {@link System#nanoTime} at which the program had it
   */
  long[] receive(Readings readings, Sending sending) throws Exception;

  /** Reads the rows of a query over the topic. */
  static Subscriber of(java.sql.ResultSet rows) {
    return (readings, sending) -> {
      long[] times = new long[readings.payloads().size()];
      FutureTask<long[]> reading =
          new FutureTask<>(
              () -> {
                readings.read(rows, number -> times[number] = System.nanoTime());
                return times;
              });
      new Thread(reading, "reader").start();
      sending.run();
      return reading.get(1, TimeUnit.MINUTES);
    };
  }
}
