package io.sluice.core.pattern;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import java.io.Serializable;

/** A filter and a projection as code that can be shipped. */
public interface Program extends Serializable {
  /** Takes the failure of one row. */
  interface Failures {
    void add(int row, String reason);
  }

  /** A program that is ready to run. */
  interface Loop {
    /** Writes the rows that pass, and their numbers, and returns how many there are. */
    int run(Column[] inputs, int size, ColumnBuilder[] outputs, int[] selected, Failures failures);
  }

  Loop load();
}
