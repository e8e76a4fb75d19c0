package io.sluice.benchmarks.harness;

/** Counts rows and sums their hashes, so that their order does not matter. */
public final class Checksum {
  private static final long ODD_MULTIPLIER = 0x9E3779B97F4A7C15L;

  private long rows;
  private long sum;
  private long row;

  public Checksum add(long cell) {
    row = Long.rotateLeft((row + cell + 1) * ODD_MULTIPLIER, 31);
    return this;
  }

  public Checksum add(double cell) {
    return add(Double.doubleToLongBits(cell));
  }

  public Checksum add(String cell) {
    return add((long) cell.hashCode());
  }

  public void endRow() {
    rows++;
    sum += row;
    row = 0;
  }

  public boolean isEmpty() {
    return rows == 0;
  }

  /** Throws unless it has the reference's rows. */
  public void require(Checksum reference) {
    if (rows != reference.rows || sum != reference.sum) {
      throw new IllegalStateException(
          "The result has " + this + ", but the reference " + reference);
    }
  }

  @Override
  public String toString() {
    return rows + " rows, checksum " + Long.toHexString(sum);
  }
}
