package io.sluice.connectors.format.sparkplug;

import io.sluice.connectors.format.decode.TopicDecoder;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.ReturnPath;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.io.IOException;
import java.time.Instant;
import java.util.Base64;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a row for each metric, learns from births, and asks for those that it lacks. */
final class SparkplugDecoder implements TopicDecoder {
  private static final Set<TypeKind> NUMERIC =
      EnumSet.of(
          TypeKind.TINYINT,
          TypeKind.SMALLINT,
          TypeKind.INTEGER,
          TypeKind.BIGINT,
          TypeKind.FLOAT,
          TypeKind.DECIMAL);

  private final RowWriter writer;
  private final Births births;
  private final @Nullable RebirthRequests rebirths;
  private final int maxMessageSize;
  private final Map<MetricColumn, Integer> fields = new EnumMap<>(MetricColumn.class);
  private final boolean wantsNumbers;

  SparkplugDecoder(
      RowWriter writer, Births births, @Nullable RebirthRequests rebirths, int maxMessageSize) {
    this.writer = writer;
    this.births = births;
    this.rebirths = rebirths;
    this.maxMessageSize = maxMessageSize;
    for (MetricColumn column : MetricColumn.values()) {
      int field = writer.field(column.field().name());
      if (field != RowWriter.UNREAD) {
        fields.put(column, field);
      }
    }
    Integer value = fields.get(MetricColumn.VALUE);
    this.wantsNumbers = value != null && NUMERIC.contains(writer.type(value).kind());
  }

  @Override
  public void decode(String topicName, Message message) throws IOException {
    SparkplugTopic topic = SparkplugTopic.parse(topicName);
    if (topic.isFromHost()) {
      return;
    }
    String sender = topic.sender();
    if (topic.isBirth()) {
      // First, so that no old name stays in force after a birth that cannot be read.
      births.forget(sender);
    }
    SparkplugPayload payload = parse(message.payload());
    boolean doubtful = births.follow(topic, payload);
    List<Metric> metrics = MetricResolver.resolve(payload, births.of(sender), maxMessageSize);
    if (topic.isBirth()) {
      births.add(sender, metrics);
    }
    ReturnPath path = message.returnPath().orElse(null);
    boolean asks = false;
    if (rebirths != null && path != null) {
      asks = topic.isData();
      if (topic.isBirth()) {
        rebirths.noteBirth(topic);
      } else if (asks && (doubtful || metrics.stream().anyMatch(SparkplugDecoder::needsBirth))) {
        rebirths.ask(topic, doubtful || births.lapseOf(topic) != NodeSequence.Lapse.NONE, path);
      }
    }
    for (Metric metric : metrics) {
      if (!(metric.sent() instanceof Metric.Template)) {
        write(topic, metric, asks);
      }
    }
  }

  private static boolean needsBirth(Metric metric) {
    return (metric.name() == null && metric.alias() != null) || metric.lacksSign();
  }

  private SparkplugPayload parse(byte[] bytes) {
    try {
      return SparkplugPayload.parse(bytes, maxMessageSize);
    } catch (IOException e) {
      throw Payloads.reject("The message is not a payload of Sparkplug B: " + e.getMessage());
    }
  }

  private void write(SparkplugTopic topic, Metric metric, boolean asks) {
    writer.beginRow();
    set(MetricColumn.GROUP_ID, topic.group());
    set(MetricColumn.NODE_ID, topic.node());
    set(MetricColumn.DEVICE_ID, topic.device());
    set(MetricColumn.MESSAGE_TYPE, topic.type());
    if (metric.name() == null) {
      setFault(MetricColumn.NAME, undeclared(topic, metric, "name", asks));
    } else {
      set(MetricColumn.NAME, metric.name());
    }
    set(
        MetricColumn.TS,
        metric.timestamp() == null ? null : Instant.ofEpochMilli(metric.timestamp()));
    set(MetricColumn.DATATYPE, metric.type() == MetricType.UNKNOWN ? null : metric.type().label());
    set(MetricColumn.QUALITY, metric.quality());
    set(MetricColumn.IS_HISTORICAL, metric.historical());
    set(MetricColumn.ALIAS, metric.alias());
    if (metric.lacksSign()) {
      setValueFault(undeclared(topic, metric, "type, and so the sign,", asks));
    } else if (metric.sent() != null) {
      writeValue(metric, metric.sent());
    }
    writer.endRow();
  }

  private void writeValue(Metric metric, Object sent) {
    Object value;
    try {
      value = metric.type().read(sent);
    } catch (SluiceException e) {
      setValueFault("The metric %s cannot be read: %s".formatted(metric.name(), e.getMessage()));
      return;
    }
    set(
        MetricColumn.VALUE_TEXT,
        value instanceof byte[] bytes ? Base64.getEncoder().encodeToString(bytes) : value);
    if (wantsNumbers && value instanceof Boolean flag) {
      set(MetricColumn.VALUE, flag ? 1 : 0);
    } else if (!wantsNumbers || value instanceof Number) {
      set(MetricColumn.VALUE, value);
    }
  }

  private String undeclared(SparkplugTopic topic, Metric metric, String what, boolean asks) {
    String which = metric.name() == null ? "with the alias " + metric.alias() : metric.name();
    return "The %s of the metric %s is unknown, as %s"
        .formatted(
            what,
            which,
            topic.node() == null
                ? "its topic is not spBv1.0/group/type/node, and so names no birth"
                : births.lapseOf(topic).explain(Objects.toString(topic.device(), topic.node()))
                    + (asks
                        ? ". The stream asks the node for a rebirth, if the broker lets it"
                        : ". Ask the node for a rebirth"));
  }

  private void set(MetricColumn column, @Nullable Object value) {
    Integer field = fields.get(column);
    if (field != null) {
      writer.set(field, value);
    }
  }

  private void setValueFault(String reason) {
    setFault(MetricColumn.VALUE, reason);
    setFault(MetricColumn.VALUE_TEXT, reason);
  }

  private void setFault(MetricColumn column, String reason) {
    Integer field = fields.get(column);
    if (field != null) {
      writer.setFault(field, reason);
    }
  }
}
