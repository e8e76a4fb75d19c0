package io.sluice.connectors.format.sparkplug;

import com.google.protobuf.CodedOutputStream;
import io.sluice.connectors.support.Decompression;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.time.WallClock;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The protobuf message of Sparkplug B. The numbers below are those of its fields. */
record SparkplugPayload(@Nullable Long timestamp, long seq, List<Metric> metrics) {
  private static final String COMPRESSED = "SPBV1.0_COMPRESSED";

  /** The size is the most that a compressed payload may unpack to. */
  static SparkplugPayload parse(byte[] bytes, int maxSize) throws IOException {
    return parse(bytes, maxSize, true);
  }

  private static SparkplugPayload parse(byte[] bytes, int maxSize, boolean outermost)
      throws IOException {
    ProtobufFields in = new ProtobufFields(bytes);
    Long timestamp = null;
    long seq = NodeSequence.ABSENT;
    List<Metric> metrics = new ArrayList<>();
    String uuid = "";
    byte[] body = {};
    while (in.next()) {
      switch (in.number()) {
        case 1 -> timestamp = in.varint();
        case 2 -> metrics.add(MetricReader.read(in));
        case 3 -> seq = in.varint();
        case 4 -> uuid = in.text();
        case 5 -> body = in.bytes();
        default -> in.skip();
      }
    }
    if (!outermost || !uuid.equals(COMPRESSED)) {
      return new SparkplugPayload(timestamp, seq, metrics);
    }
    SparkplugPayload inner = parse(unpack(body, metrics, maxSize), maxSize, false);
    return inner.seq == NodeSequence.ABSENT
        ? new SparkplugPayload(inner.timestamp, seq, inner.metrics)
        : inner;
  }

  long time() {
    return timestamp == null ? NodeSequence.ABSENT : timestamp;
  }

  /** The number of the node's connection, in its birth and its death. */
  long bdSeq() {
    for (Metric metric : metrics) {
      if ("bdSeq".equals(metric.name()) && metric.sent() instanceof Long number) {
        return number;
      }
    }
    return NodeSequence.ABSENT;
  }

  /** The one metric beside a compressed body names the algorithm. */
  private static byte[] unpack(byte[] body, List<Metric> metrics, int maxSize) {
    boolean gzip =
        metrics.stream()
            .anyMatch(
                metric -> metric.sent() instanceof String name && name.equalsIgnoreCase("gzip"));
    byte[] unpacked = (gzip ? Decompression.GZIP : Decompression.ZLIB).unpack(body, maxSize);
    if (unpacked.length > maxSize) {
      throw Payloads.reject(Payloads.tooLarge(maxSize));
    }
    return unpacked;
  }

  /** A payload with only the names, aliases and types of these metrics. */
  static byte[] declare(List<Metric> metrics) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    CodedOutputStream payload = CodedOutputStream.newInstance(all);
    ByteArrayOutputStream one = new ByteArrayOutputStream();
    CodedOutputStream fields = CodedOutputStream.newInstance(one);
    for (Metric metric : metrics) {
      if (metric.name() != null) {
        fields.writeString(1, metric.name());
      }
      if (metric.alias() != null) {
        fields.writeUInt64(2, metric.alias());
      }
      fields.writeUInt32(4, metric.type().number());
      fields.flush();
      payload.writeByteArray(2, one.toByteArray());
      one.reset();
    }
    payload.flush();
    return all.toByteArray();
  }

  /** The command that has a node and its devices publish their births. A command has no seq. */
  static byte[] rebirthRequest() {
    long now = WallClock.SYSTEM.millis();
    ByteArrayOutputStream metric = new ByteArrayOutputStream();
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    try {
      CodedOutputStream fields = CodedOutputStream.newInstance(metric);
      fields.writeString(1, "Node Control/Rebirth");
      fields.writeUInt64(3, now);
      fields.writeUInt32(4, MetricType.BOOLEAN.number());
      fields.writeBool(14, true);
      fields.flush();
      CodedOutputStream payload = CodedOutputStream.newInstance(all);
      payload.writeUInt64(1, now);
      payload.writeByteArray(2, metric.toByteArray());
      payload.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return all.toByteArray();
  }
}
