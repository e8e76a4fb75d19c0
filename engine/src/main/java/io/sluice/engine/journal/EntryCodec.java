package io.sluice.engine.journal;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.BatchCodec;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.RowNotice;
import io.sluice.engine.store.Checksums;
import io.sluice.engine.store.JournalTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The stored form of entries and heads. */
final class EntryCodec {
  private EntryCodec() {}

  static JournalTable.Row encode(Entry entry) {
    Arrival arrival = entry.arrival();
    StateWriter state = new StateWriter();
    state.writeLong(arrival.cti());
    state.writeBoolean(arrival.ends());
    state.writeValue(arrival.columns());
    Batch batch = arrival.batch();
    state.writeBoolean(batch != null);
    if (batch != null) {
      BatchCodec.write(batch, state);
    }
    state.writeInt(arrival.faults().size());
    for (Arrival.Fault fault : arrival.faults()) {
      state.writeInt(fault.row());
      state.writeValue(fault.path().stream().map(Integer::longValue).toList());
      state.writeValue(fault.reason());
    }
    state.writeInt(arrival.late().size());
    for (RowNotice late : arrival.late()) {
      state.writeInt(late.row());
      state.writeValue(late.reason());
    }
    return new JournalTable.Row(
        entry.number(),
        entry.endEvent(),
        arrival.time(),
        arrival.isOnlyCti(),
        Checksums.seal(state.toBytes()));
  }

  static Entry decode(JournalTable.Row row, String stream) {
    StateReader state =
        unseal(
            row.data, stream, "the events that arrived at " + Instant.ofEpochMilli(row.arrivedAt));
    long cti = state.readLong();
    boolean ends = state.readBoolean();
    List<String> columns = state.readList().stream().map(String.class::cast).toList();
    Batch batch = state.readBoolean() ? BatchCodec.read(state) : null;
    List<Arrival.Fault> faults = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      faults.add(
          new Arrival.Fault(
              state.readInt(),
              state.readList().stream().map(step -> ((Long) step).intValue()).toList(),
              text(state)));
    }
    List<RowNotice> late = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      int lateRow = state.readInt();
      String reason = text(state);
      late.add(new RowNotice(lateRow, () -> reason));
    }
    Arrival arrival = new Arrival(row.arrivedAt, columns, batch, faults, late, cti, ends);
    return new Entry(row.number, row.endEvent - arrival.size(), arrival, row.data.length);
  }

  static byte[] encode(Head head) {
    StateWriter state = new StateWriter();
    state.writeLong(head.end().after());
    state.writeLong(head.end().event());
    state.writeValue(head.offsets());
    state.writeLong(head.lastEnd().after());
    state.writeLong(head.lastEnd().event());
    state.writeValue(head.identity());
    return Checksums.seal(state.toBytes());
  }

  static Head decodeHead(byte[] sealed, String stream) {
    StateReader state = unseal(sealed, stream, "the record of where it ends");
    LogPosition end = new LogPosition(state.readLong(), state.readLong());
    Map<String, String> offsets = new HashMap<>();
    ((Map<?, ?>) requireNonNull(state.readValue()))
        .forEach((partition, offset) -> offsets.put((String) partition, (String) offset));
    return new Head(end, offsets, new LogPosition(state.readLong(), state.readLong()), text(state));
  }

  static SluiceException damaged(String stream, String part) {
    return new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "The journal of %s is damaged in %s; restore the data directory from a backup, or drop the stream and create it again"
            .formatted(stream, part));
  }

  private static StateReader unseal(byte[] sealed, String stream, String part) {
    return new StateReader(Checksums.unseal(sealed).orElseThrow(() -> damaged(stream, part)));
  }

  private static String text(StateReader state) {
    return (String) requireNonNull(state.readValue());
  }
}
