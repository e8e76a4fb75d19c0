package io.sluice.gateway.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Locale;

/** Writes the values of one moment into a new registry, all with the same labels. */
record MeterWriter(MeterRegistry registry, Tags labels) {
  private static final String PREFIX = "sluice.";

  MeterWriter(MeterRegistry registry) {
    this(registry, Tags.empty());
  }

  MeterWriter with(String label, String value) {
    return new MeterWriter(registry, labels.and(label, value));
  }

  MeterWriter with(String label, Enum<?> value) {
    return with(label, value.name().toLowerCase(Locale.ROOT));
  }

  void gauge(String name, String description, double value) {
    Gauge.builder(PREFIX + name, () -> value)
        .description(description)
        .tags(labels)
        .register(registry);
  }

  void counter(String name, String description, long total) {
    Counter.builder(PREFIX + name)
        .description(description)
        .tags(labels)
        .register(registry)
        .increment((double) total);
  }
}
