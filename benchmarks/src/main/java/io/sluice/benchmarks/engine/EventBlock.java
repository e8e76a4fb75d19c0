package io.sluice.benchmarks.engine;

/** A block of the plain events that every contender starts from, in order of time. */
public final class EventBlock {
  public final int count;
  public final String[] device;
  public final long[] ts;
  public final double[] temp;
  public final long[] amount;

  EventBlock(int count) {
    this.count = count;
    device = new String[count];
    ts = new long[count];
    temp = new double[count];
    amount = new long[count];
  }
}
