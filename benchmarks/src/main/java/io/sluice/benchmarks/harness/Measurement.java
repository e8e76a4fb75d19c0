package io.sluice.benchmarks.harness;

import java.util.List;

/**
 * What a cell found.
 *
 * @param values one rate, unless the line says otherwise
 * @param rows their count and checksum, which must be equal in all cells of a line; or {@link
 *     #CHECKED}
 */
public record Measurement(List<Double> values, String rows) {
  /** For a cell that has compared its rows with a reference itself. */
  public static final String CHECKED = "rows as in the reference";

  public Measurement(double value, String rows) {
    this(List.of(value), rows);
  }

  public double value() {
    return values.get(0);
  }
}
