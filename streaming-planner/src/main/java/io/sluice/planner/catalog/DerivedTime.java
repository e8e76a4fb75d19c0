package io.sluice.planner.catalog;

import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.core.time.TimePolicy;
import java.io.Serializable;

/**
 * The time of a derived stream that has its own.
 *
 * @param times how a number or a text in its time column is read
 */
public record DerivedTime(TimePolicy policy, Times times) implements Serializable {
  /** The type of the time column for the stream's readers, given that of its query. */
  public static DataType typeOf(DataType selected) {
    return selected.kind().isInteger() ? selected : DataType.DATETIME;
  }
}
