package io.sluice.planner.catalog;

import io.sluice.core.convert.Times;
import io.sluice.core.time.EventModel;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * Where a stream's events have their times.
 *
 * @param field null on processing time
 * @param endField the field that holds the end of an interval or edge event
 * @param zone where its days begin
 * @param inMillis whether a number in {@code field} counts milliseconds
 * @param times how the values of the two fields are read
 */
public record StreamTime(
    @Nullable String field,
    @Nullable String endField,
    EventModel eventModel,
    ZoneId zone,
    boolean inMillis,
    Times times)
    implements Serializable {
  public static final StreamTime PROCESSING = withoutField(ZoneOffset.UTC);

  public static StreamTime withoutField(ZoneId zone) {
    return new StreamTime(null, null, EventModel.POINT, zone, true, new Times(null, null, zone));
  }

  /**
   * Whether events keep their times from one definition to the other. Their spelling may change.
   */
  public boolean continues(StreamTime earlier) {
    return new StreamTime(field, endField, eventModel, zone, inMillis, earlier.times)
        .equals(earlier);
  }
}
