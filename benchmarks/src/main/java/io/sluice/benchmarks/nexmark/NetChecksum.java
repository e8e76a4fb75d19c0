package io.sluice.benchmarks.nexmark;

import io.sluice.benchmarks.harness.Scale;

/**
 * A count and checksum of what is left of a result once the rows that leave have cancelled those
 * that entered. The engines agree on that, and not on the steps that lead to it.
 */
final class NetChecksum {
  private static final long ODD_MULTIPLIER = 0x9E3779B97F4A7C15L;

  private final boolean wholeTexts;
  private long rows;
  private long sum;
  private long row;

  NetChecksum(Scale scale) {
    wholeTexts = scale == Scale.CHECK;
  }

  void add(long cell) {
    row = Long.rotateLeft((row + cell + 1) * ODD_MULTIPLIER, 31);
  }

  /** Hashing a long text costs more than many a query, so only a check reads more than its ends. */
  void add(String cell) {
    int length = cell.length();
    add(
        wholeTexts || length == 0
            ? cell.hashCode()
            : (long) length << 32 | (long) cell.charAt(0) << 16 | cell.charAt(length - 1));
  }

  /** Counts the row so many times; -1 for one that leaves. */
  void endRow(long times) {
    rows += times;
    sum += times * row;
    row = 0;
  }

  long rows() {
    return rows;
  }

  @Override
  public String toString() {
    return rows + " net rows, checksum " + Long.toHexString(sum);
  }
}
