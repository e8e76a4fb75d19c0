package io.sluice.connectors.format.influx;

import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.SluiceException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads the lines of a message. One that is wrong costs only itself. */
final class InfluxDecoder implements Decoder {

  private final RowWriter writer;
  private final Times times;
  private final String timeName;

  /** The name is that of the field which gets a line's time, unless the line has such a field. */
  InfluxDecoder(RowWriter writer, Times times, String timeName) {
    this.writer = writer;
    this.times = times;
    this.timeName = timeName;
  }

  @Override
  public void decode(byte[] payload) {
    LineProtocol lines = new LineProtocol(Payloads.text(payload));
    while (lines.hasNext()) {
      Map<String, Object> row = new LinkedHashMap<>();
      try {
        lines.next(row).ifPresent(time -> row.putIfAbsent(timeName, instantOf(time)));
      } catch (SluiceException e) {
        writer.rejectPart(e.getMessage());
        continue;
      }
      writer.addRow(row);
    }
  }

  /** A number that shows no unit is in the protocol's own. */
  private Object instantOf(long time) {
    try {
      return times.givenUnit() == null && Times.Unit.of((double) time).isEmpty()
          ? Instant.EPOCH.plusNanos(time)
          : Instant.ofEpochMilli(times.toDatetime(time));
    } catch (Mismatch mismatch) {
      throw Payloads.reject(mismatch.describe(timeName));
    }
  }
}
