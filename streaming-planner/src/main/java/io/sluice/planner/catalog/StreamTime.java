package io.sluice.planner.catalog;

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
 * @param readAsCast whether every event starts at what a CAST of {@code field} to DATETIME gives,
 *     if that gives anything
 */
public record StreamTime(
    @Nullable String field,
    @Nullable String endField,
    EventModel eventModel,
    ZoneId zone,
    boolean inMillis,
    boolean readAsCast)
    implements Serializable {
  public static final StreamTime PROCESSING =
      new StreamTime(null, null, EventModel.POINT, ZoneOffset.UTC, true, false);
}
