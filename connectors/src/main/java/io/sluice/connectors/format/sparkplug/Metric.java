package io.sluice.connectors.format.sparkplug;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One metric as it was sent.
 *
 * @param sent its value on the wire: an integer of any type is a {@link Long}
 */
record Metric(
    @Nullable String name,
    @Nullable Long alias,
    @Nullable Long timestamp,
    MetricType type,
    boolean historical,
    @Nullable Long quality,
    @Nullable Object sent) {

  /** The value of a metric of a user-defined type. A definition has only default values. */
  record Template(List<Metric> members, boolean isDefinition) {}

  /** Whether it is an integer of no known type, whose bits are a negative number of some type. */
  boolean lacksSign() {
    return type == MetricType.UNKNOWN
        && sent instanceof Long bits
        && (bits < 0 || bits >> 7 == 1 || bits >> 15 == 1 || bits >> 31 == 1);
  }
}
