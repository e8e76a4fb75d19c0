package io.sluice.benchmarks.remote;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.sluice.benchmarks.engine.EventBlock;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.RowWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * {@code FORMAT='events'}: a plug-in whose messages stand for blocks of events in this JVM. It lets
 * a gateway start from the plain events, as Avatica's server does.
 */
public final class EventsFormat implements Format {
  /** By the serial number of their first event, which is all that a message holds. */
  private static final Map<Long, EventBlock> BLOCKS = new ConcurrentHashMap<>();

  static Message message(long firstId, EventBlock events) {
    BLOCKS.put(firstId, events);
    return new Message(Longs.toByteArray(firstId), List.of());
  }

  @Override
  public String name() {
    return "events";
  }

  @Override
  public Codec define(FormatContext context) {
    return writer -> payload -> write(Longs.fromByteArray(payload), writer);
  }

  private static void write(long firstId, RowWriter writer) {
    EventBlock events = requireNonNull(BLOCKS.remove(firstId));
    int id = writer.field("id");
    int device = writer.field("device");
    int ts = writer.field("ts");
    int temp = writer.field("temp");
    int amount = writer.field("amount");
    for (int index = 0; index < events.count; index++) {
      writer.beginRow();
      writer.setLong(id, firstId + index);
      writer.set(device, events.device[index]);
      writer.setLong(ts, events.ts[index]);
      writer.setDouble(temp, events.temp[index]);
      writer.setLong(amount, events.amount[index]);
      writer.endRow();
    }
  }
}
