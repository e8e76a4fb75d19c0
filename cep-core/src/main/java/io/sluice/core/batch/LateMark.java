package io.sluice.core.batch;

import org.jspecify.annotations.Nullable;

/**
 * Says of an event that it came behind a CTI. A batch has only the CTI after its last row, so
 * without this the rows of a query would depend on the sizes of batches.
 *
 * @param report tells the user that the query has lost the event, with the message that it came in;
 *     null where that is no longer known
 */
public record LateMark(long cti, @Nullable Runnable report) {
  public LateMark(long cti) {
    this(cti, null);
  }
}
