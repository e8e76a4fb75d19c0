package io.sluice.core.time;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import java.io.Serializable;
import java.util.List;
import java.util.function.BiConsumer;

/** The compiled expression of a computed column that holds a stream's time. */
public interface TimeFormula extends Serializable {
  /** What it reads of each event. */
  Inputs inputs();

  /** That of its values, which the stream then reads as times. */
  DataType type();

  Evaluator newEvaluator();

  /** Whether the other is the same expression, however it was written. */
  boolean computesAs(TimeFormula other);

  /**
   * An evaluator gets the fields, then the document, then the metadata.
   *
   * @param fields declared columns, or top-level fields of a schemaless stream
   * @param selection which parts of the declared columns are read
   */
  record Inputs(
      List<String> fields, boolean document, List<String> metadata, FieldSelection selection)
      implements Serializable {}

  /** Single-threaded. */
  interface Evaluator {
    /** NULL in each row that fails, whose number and reason go to {@code failures}. */
    Column evaluate(Rows inputs, long[] starts, BiConsumer<Integer, String> failures);
  }
}
