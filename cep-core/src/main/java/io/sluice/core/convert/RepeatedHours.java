package io.sluice.core.convert;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Knows the instants whose local time a zone's clocks will show again. Single-threaded. */
public final class RepeatedHours {
  private final ZoneRules rules;

  /** No instant from the first up to the second is repeated. Times mostly lie close together. */
  private long plainFrom = Long.MAX_VALUE;

  private long plainUntil;

  public RepeatedHours(ZoneId zone) {
    this.rules = zone.getRules();
  }

  public boolean contains(long millis) {
    if (rules.isFixedOffset() || (millis >= plainFrom && millis < plainUntil)) {
      return false;
    }
    ZoneOffsetTransition next = rules.nextTransition(Instant.ofEpochMilli(millis));
    plainFrom = millis;
    plainUntil =
        next == null
            ? Long.MAX_VALUE
            : next.getInstant().toEpochMilli() + Math.min(0, next.getDuration().toMillis());
    return millis >= plainUntil;
  }

  /** Whether a boxed value has such a DATETIME, at any depth. */
  public boolean areIn(@Nullable Object value, DataType type) {
    if (value == null || rules.isFixedOffset()) {
      return false;
    }
    if (type.fields().isEmpty()) {
      return type.kind() == TypeKind.DATETIME && contains((Long) value);
    }
    List<?> members = (List<?>) value;
    for (int index = 0; index < members.size(); index++) {
      Field member = type.fields().get(type.kind() == TypeKind.ARRAY ? 0 : index);
      if (areIn(members.get(index), member.type())) {
        return true;
      }
    }
    return false;
  }
}
