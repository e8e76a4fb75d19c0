package io.sluice.planner.translate;

import io.sluice.planner.catalog.StreamSchema;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a relation's rows as a whole.
 *
 * @param zone where its days begin
 * @param timeField the name under which its stream declares the time, for messages
 */
record Traits(ZoneId zone, @Nullable String timeField) {
  static final Traits CONSTANT = new Traits(ZoneOffset.UTC, null);

  static Traits of(StreamSchema stream) {
    return new Traits(stream.zone(), stream.timeField());
  }
}
