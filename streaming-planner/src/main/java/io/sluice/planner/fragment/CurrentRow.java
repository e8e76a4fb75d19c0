package io.sluice.planner.fragment;

import io.sluice.core.batch.Column;
import io.sluice.planner.runtime.RowProgram;
import java.util.function.LongSupplier;

/** The row that the fragments of one program are computing. Generated code reads its fields. */
public final class CurrentRow {
  public final RowProgram program;
  public final LongSupplier stampClock;
  public Column[] inputs = {};
  public long[] starts = {};
  public int number;

  /** What the row's random numbers follow from. */
  public long seed;

  /** Counts the rows of all batches, from 1. */
  long serial;

  CurrentRow(RowProgram program, LongSupplier stampClock) {
    this.stampClock = stampClock;
    this.program = program;
  }
}
