package io.sluice.storage.table;

import io.sluice.core.batch.Rows;
import java.util.List;

/** Some rows of a table at one moment: a segment, or rows in the heap. Safe for any thread. */
public sealed interface TablePart permits SegmentPart, HeapPart {
  /** Not counting those that were removed. */
  int size();

  /** No row has an earlier time in this column of whole numbers. */
  long earliest(int column);

  /** Some columns of all its rows. It may wait for the disk. */
  Rows read(List<Integer> columns);

  /** The numbers of the rows that {@link #read} gives, among all that it has had. */
  int[] positions();
}
