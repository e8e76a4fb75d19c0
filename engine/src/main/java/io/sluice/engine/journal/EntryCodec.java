package io.sluice.engine.journal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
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
import io.sluice.storage.LogSegment;
import io.sluice.storage.RecordCodec;
import io.sluice.storage.disk.Checksums;
import io.sluice.storage.segment.Segment;
import io.sluice.storage.segment.SegmentStore;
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
  private final String folder;

  /** By id. Only the journal's writer adds to it. */
  private final List<ScanColumn> columns = new CopyOnWriteArrayList<>();

  private final Map<List<ScanColumn>, List<Long>> ids = new ConcurrentHashMap<>();

  /** The owner is the stream or view that errors name, and the name is that of its log. */
  public EntryCodec(String owner, String name) {
    this.owner = owner;
    this.folder = owner + "-" + name;
  }

  @Override
  public byte[] encode(Entry entry) {
    Arrival arrival = entry.arrival();
    StateWriter state = new StateWriter();
    state.writeLong(entry.number());
    state.writeLong(entry.endEvent());
    state.writeLong(entry.time());
    state.writeLong(arrival.cti());
    state.writeInt(arrival.signal().code);
    state.writeValue(idsOf(arrival.columns()));
    Batch batch = arrival.batch();
    state.writeBoolean(batch != null);
    if (batch != null) {
      BatchCodec.writeChanges(batch, state);
      Notices.writeFaults(arrival.faults(), state);
      Notices.writeLate(arrival.late(), batch.starts(), batch.size(), state);
      KeptPayloads.of(arrival.payloads()).write(state);
    }
    return state.toBytes();
  }

  @Override
  public List<Entry> decode(Bytes head, List<byte[]> records) {
    var unused = decodeHead(head);
    return records.stream().map(record -> decode(new StateReader(record))).toList();
  }

  @Override
  public List<LogSegment<Entry>> pack(List<Entry> entries, SegmentStore store) {
    return write(Lists.transform(runs(entries), EntryRun::of), store);
  }

  @Override
  public List<LogSegment<Entry>> merge(
      List<LogSegment<Entry>> parts, long provisional, SegmentStore store) {
    List<List<EntryRun>> runs = new ArrayList<>();
    RunBreaks breaks = new RunBreaks();
    for (LogSegment<Entry> part : parts) {
      EntryRun run = ((EntrySegment) part).toRun();
      if (breaks.before(run.firstEvent(), run.events())) {
        runs.add(new ArrayList<>());
      }
      runs.get(runs.size() - 1).add(run);
    }
    return write(Lists.transform(runs, run -> EntryRun.concat(run, provisional)), store);
  }

  @Override
  public LogSegment<Entry> open(Segment segment) {
    return new EntrySegment(segment);
  }

  /** The head that goes with these entries, whose columns get ids if they have none. */
  public Bytes encode(Head head, List<Entry> entries) {
    entries.forEach(entry -> idsOf(entry.arrival().columns()));
    StateWriter state = new StateWriter();
    head.end().write(state);
    state.writeValue(head.offsets());
    head.lastEnd().write(state);
    state.writeText(head.identity());
    state.writeBoolean(head.silent());
    state.writeLong(head.lastArrival());
    head.gaps().write(state);
    state.writeInt(columns.size());
    columns.forEach(column -> write(column, state));
    return Bytes.wrap(Checksums.seal(state.toBytes()));
  }

  /** Called before any entry is encoded: it learns the ids. */
  Head decodeHead(Bytes sealed) {
    StateReader state = new StateReader(unseal(sealed.toArray(), "the record of where it ends"));
    LogPosition end = LogPosition.read(state);
    Map<String, String> offsets = new HashMap<>();
    ((Map<?, ?>) requireNonNull(state.readValue()))
        .forEach((partition, offset) -> offsets.put((String) partition, (String) offset));
    Head head =
        new Head(
            end,
            offsets,
            LogPosition.read(state),
            state.readText(),
            state.readBoolean(),
            state.readLong(),
            Gaps.read(state));
    for (int id = 0, count = state.readInt(); id < count; id++) {
      ScanColumn column = readColumn(state);
      if (id == columns.size()) {
        columns.add(column);
      }
    }
    return head;
  }

  static void write(ScanColumn column, StateWriter state) {
    state.writeText(column.origin().name());
    state.writeText(column.field().name());
    state.writeType(column.field().type());
  }

  static ScanColumn readColumn(StateReader state) {
    return new ScanColumn(
        ScanColumn.Origin.valueOf(state.readText()), new Field(state.readText(), state.readType()));
  }

  private Entry decode(StateReader state) {
    long number = state.readLong();
    long endEvent = state.readLong();
    long time = state.readLong();
    long cti = state.readLong();
    Signal signal = Signal.of(state.readInt());
    List<ScanColumn> own =
        state.readList().stream().map(id -> columns.get(((Long) id).intValue())).toList();
    if (!state.readBoolean()) {
      return Entry.of(number, endEvent, Arrival.ofCti(time, cti, signal));
    }
    Batch batch = BatchCodec.readChanges(state);
    List<FieldFault> faults = Notices.readFaults(state);
    List<RowNotice> late = Notices.readLate(state, batch.starts(), batch.size());
    return Entry.of(
        number,
        endEvent,
        new Arrival(time, own, batch, faults, late, cti, signal, KeptPayloads.read(state)));
  }

  /** Cuts entries into what each segment is to have. A full one takes a small rest too. */
  private static List<List<Entry>> runs(List<Entry> entries) {
    List<List<Entry>> runs = new ArrayList<>();
    RunBreaks breaks = new RunBreaks();
    double rest = entries.stream().mapToDouble(EntryCodec::share).sum();
    double filled = 0;
    for (Entry entry : entries) {
      if (breaks.before(entry.firstEvent(), entry.arrival()) || (filled >= 1 && rest > 0.25)) {
        runs.add(new ArrayList<>());
        filled = 0;
      }
      runs.get(runs.size() - 1).add(entry);
      filled += share(entry);
      rest -= share(entry);
    }
    return runs;
  }

  /** How much of a segment it fills. */
  private static double share(Entry entry) {
    return Math.max(
        (double) entry.arrival().size() / LogSegment.FULL_SIZE,
        (double) entry.bytes() / LogSegment.FULL_BYTES);
  }

  private List<LogSegment<Entry>> write(List<EntryRun> runs, SegmentStore store) {
    List<LogSegment<Entry>> written = new ArrayList<>();
    try {
      runs.forEach(run -> written.add(open(store.write(folder, run.toContent()))));
      return written;
    } catch (RuntimeException | Error e) {
      written.forEach(each -> each.segment().close());
      throw e;
    }
  }

  /** Finds where a segment must end: at other columns, or where events are missing. */
  private static final class RunBreaks {
    private List<ScanColumn> columns = List.of();
    private long endEvent = -1;

    boolean before(long firstEvent, Arrival events) {
      boolean breaks =
          firstEvent != endEvent
              || (events.size() > 0 && !columns.isEmpty() && !columns.equals(events.columns()));
      columns = events.size() > 0 ? events.columns() : breaks ? List.of() : columns;
      endEvent = firstEvent + events.size();
      return breaks;
    }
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
