package io.sluice.benchmarks.harness;

/**
 * What a cell found.
 *
 * @param value a rate, unless the line says otherwise
 * @param rows their count and checksum, which must be equal in all cells of a line; or {@link
 *     #CHECKED}
 */
public record Measurement(double value, String rows) {
  /** For a cell that has compared its rows with a reference itself. */
  public static final String CHECKED = "rows as in the reference";
}
