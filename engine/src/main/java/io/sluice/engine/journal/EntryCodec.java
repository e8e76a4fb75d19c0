package io.sluice.engine.journal;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.BatchCodec;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.RowNotice;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.storage.Checksums;
import io.sluice.storage.RecordCodec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The stored form of one journal's entries and of its head. An entry names its columns by id. The
 * head lists the name and type of each id, and an id is never given to another column.
 */
public final class EntryCodec implements RecordCodec<Entry> {
  private final String owner;

  /** By id. Only the journal's writer adds to it. */
  private final List<ScanColumn> columns = new CopyOnWriteArrayList<>();

  private final Map<List<ScanColumn>, List<Long>> ids = new ConcurrentHashMap<>();

  /** The owner is the stream or view that errors name. */
  public EntryCodec(String owner) {
    this.owner = owner;
  }

  @Override
  public byte[] encode(Entry entry) {
    Arrival arrival = entry.arrival();
    StateWriter state = new StateWriter();
    state.writeLong(arrival.cti());
    state.writeBoolean(arrival.ends());
    state.writeValue(idsOf(arrival.columns()));
    Batch batch = arrival.batch();
    state.writeBoolean(batch != null);
    if (batch != null) {
      BatchCodec.writeChanges(batch, state);
    }
    state.writeInt(arrival.faults().size());
    for (FieldFault fault : arrival.faults()) {
      state.writeInt(fault.row());
      state.writeValue(fault.path().stream().map(Integer::longValue).toList());
      state.writeText(fault.reason());
    }
    state.writeInt(arrival.late().size());
    for (RowNotice late : arrival.late()) {
      state.writeInt(late.row());
      state.writeText(late.reason());
    }

    return Checksums.seal(state.toBytes());
  }

  @Override
  public Entry decode(long number, long endEvent, long time, byte[] data) {
    StateReader state =
        new StateReader(unseal(data, "the events that arrived at " + Instant.ofEpochMilli(time)));
    long cti = state.readLong();
    boolean ends = state.readBoolean();
    List<ScanColumn> own =
        state.readList().stream().map(id -> columns.get(((Long) id).intValue())).toList();
    Batch batch = state.readBoolean() ? BatchCodec.readChanges(state) : null;
    List<FieldFault> faults = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      faults.add(
          new FieldFault(
              state.readInt(),
              state.readList().stream().map(step -> ((Long) step).intValue()).toList(),
              state.readText()));
    }
    List<RowNotice> late = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      int row = state.readInt();
      String reason = state.readText();
      late.add(new RowNotice(row, () -> reason));
    }

    return new Entry(
        number,
        endEvent,
        new Arrival(time, own, batch, faults, late, cti, ends, null),
        data.length);
  }

  /** The head that goes with these entries, whose columns get ids if they have none. */
  public Bytes encode(Head head, List<Entry> entries) {
    entries.forEach(entry -> idsOf(entry.arrival().columns()));
    StateWriter state = new StateWriter();
    head.end().write(state);
    state.writeValue(head.offsets());
    head.lastEnd().write(state);
    state.writeText(head.identity());
    state.writeInt(columns.size());
    for (ScanColumn column : columns) {
      state.writeText(column.origin().name());
      state.writeText(column.field().name());
      state.writeType(column.field().type());
    }
    return Bytes.wrap(Checksums.seal(state.toBytes()));
  }

  /** Called first, and once: it learns the ids. */
  Head decodeHead(Bytes sealed) {
    StateReader state = new StateReader(unseal(sealed.toArray(), "the record of where it ends"));
    LogPosition end = LogPosition.read(state);
    Map<String, String> offsets = new HashMap<>();
    ((Map<?, ?>) requireNonNull(state.readValue()))
        .forEach((partition, offset) -> offsets.put((String) partition, (String) offset));
    Head head = new Head(end, offsets, LogPosition.read(state), state.readText());
    for (int left = state.readInt(); left > 0; left--) {
      columns.add(
          new ScanColumn(
              ScanColumn.Origin.valueOf(state.readText()),
              new Field(state.readText(), state.readType())));
    }
    return head;
  }

  private List<Long> idsOf(List<ScanColumn> wanted) {
    return ids.computeIfAbsent(
        wanted,
        unused -> {
          columns.addAll(wanted.stream().filter(column -> !columns.contains(column)).toList());
          return wanted.stream().map(column -> (long) columns.indexOf(column)).toList();
        });
  }

  byte[] unseal(byte[] sealed, String part) {
    return Checksums.unseal(sealed).orElseThrow(() -> damaged(part));
  }

  SluiceException damaged(String part) {
    return new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "The journal of %s is damaged in %s; restore the data directory from a backup, or drop the stream and create it again"
            .formatted(owner, part));
  }
}
