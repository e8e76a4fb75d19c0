package io.sluice.connectors.format.sparkplug;

import io.sluice.connectors.support.Payloads;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the metrics of one message their names, types and times, and takes templates apart. */
final class MetricResolver {
  /** How many times a message's size the names of its templates' members may come to. */
  private static final int NAMES_PER_SIZE = 4;

  private final Births.Birth birth;
  private final List<Metric> resolved = new ArrayList<>();
  private long nameRoom;

  private MetricResolver(Births.Birth birth, int maxMessageSize) {
    this.birth = birth;
    this.nameRoom = (long) NAMES_PER_SIZE * maxMessageSize;
  }

  /** A template comes before its members, which are named {@code template/member}. */
  static List<Metric> resolve(SparkplugPayload payload, Births.Birth birth, int maxMessageSize) {
    MetricResolver resolver = new MetricResolver(birth, maxMessageSize);
    Metric whole = new Metric("", null, payload.timestamp(), MetricType.UNKNOWN, false, null, null);
    payload.metrics().forEach(metric -> resolver.add(metric, metric.name(), whole));
    return resolver.resolved;
  }

  private void add(Metric sent, @Nullable String fullName, Metric outer) {
    Metric declared = birth.find(fullName, sent.alias());
    Metric metric =
        new Metric(
            declared == null ? fullName : declared.name(),
            sent.alias() == null && fullName == null ? outer.alias() : sent.alias(),
            sent.timestamp() == null ? outer.timestamp() : sent.timestamp(),
            sent.type() == MetricType.UNKNOWN && declared != null ? declared.type() : sent.type(),
            sent.historical() || outer.historical(),
            sent.quality() == null ? outer.quality() : sent.quality(),
            sent.sent());
    resolved.add(metric);
    if (sent.sent() instanceof Metric.Template template && !template.isDefinition()) {
      template.members().forEach(member -> add(member, nameOf(member, metric), metric));
    }
  }

  private @Nullable String nameOf(Metric member, Metric template) {
    if (member.name() == null || template.name() == null) {
      return null;
    }
    nameRoom -= template.name().length();
    if (nameRoom < 0) {
      throw Payloads.reject(
          "The names of the templates' members come to more than %d times --max-message-size"
              .formatted(NAMES_PER_SIZE));
    }
    return template.name() + "/" + member.name();
  }
}
