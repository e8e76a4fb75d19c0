package io.sluice.engine.journal;

import com.google.common.collect.Lists;
import com.google.common.primitives.Booleans;
import com.google.common.primitives.Longs;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateWriter;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.storage.segment.SegmentContent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Consecutive entries with the same columns, on their way into one segment.
 *
 * @param events those of all the entries
 */
record EntryRun(EntryTable table, long firstEvent, Arrival events) {
  static final int PAGE_ROWS = 8192;

  static EntryRun of(List<Entry> entries) {
    return new EntryRun(
        EntryTable.of(entries),
        entries.get(0).firstEvent(),
        Arrival.concat(Lists.transform(entries, Entry::arrival)));
  }

  /** Less the provisional entries up to a number. */
  static EntryRun concat(List<EntryRun> parts, long provisional) {
    return new EntryRun(
        EntryTable.concat(Lists.transform(parts, EntryRun::table)).withoutProvisional(provisional),
        parts.get(0).firstEvent,
        Arrival.concat(Lists.transform(parts, EntryRun::events)));
  }

  /** What {@link EntrySegment} reads. */
  SegmentContent toContent() {
    Batch batch =
        Objects.requireNonNullElseGet(
            events.batch(), () -> new Batch(new Rows(0, List.of()), new long[0]));
    Packing packing = new Packing(batch);
    StateWriter label = new StateWriter();
    label.writeLong(table.numbers()[0]);
    label.writeLong(table.numbers()[table.size() - 1]);
    label.writeLong(firstEvent);
    label.writeLong(firstEvent + batch.size());
    label.writeLong(Longs.max(table.times()));
    label.writeInt(table.size());
    label.writeLong(batch.rows().estimateBytes() + events.noticeBytes());
    label.writeLong(table.times()[0]);
    label.writeLong(table.endEvents()[0]);
    label.writeLong(batch.size() == 0 ? 0 : batch.arrival(0));
    label.writeBoolean(!events.late().isEmpty());
    packing.addAll(events).write(label);
    List<Bytes> attachments = new ArrayList<>(List.of(table.encode(firstEvent, batch.starts())));
    boolean hasNotices = !events.faults().isEmpty() || !events.late().isEmpty();
    for (int from = 0; hasNotices && from < batch.size(); from += PAGE_ROWS) {
      int to = Math.min(batch.size(), from + PAGE_ROWS);
      StateWriter notices = new StateWriter();
      Notices.writeFaults(Arrival.faultsIn(events.faults(), from, to), notices);
      Notices.writeLate(
          Arrival.lateIn(events.late(), from, to),
          Arrays.copyOfRange(batch.starts(), from, to),
          to - from,
          notices);
      KeptPayloads.of(events.payloads()).in(from, to).write(notices);
      attachments.add(Bytes.wrap(notices.toBytes()));
    }
    return new SegmentContent(
        packing.fields,
        new Rows(batch.size(), packing.columns),
        PAGE_ROWS,
        Bytes.wrap(label.toBytes()),
        attachments);
  }

  private static final class Packing {
    private final Batch batch;
    private final List<Field> fields = new ArrayList<>();
    private final List<Column> columns = new ArrayList<>();
    private final Map<EventColumns.Mark, Integer> marks = new EnumMap<>(EventColumns.Mark.class);

    Packing(Batch batch) {
      this.batch = batch;
    }

    EventColumns addAll(Arrival events) {
      List<Integer> places = new ArrayList<>();
      Optional<DocumentShape> documents = Optional.empty();
      for (ScanColumn column : events.columns()) {
        Column values = batch.column(places.size());
        if (column.origin() == ScanColumn.Origin.DOCUMENT) {
          DocumentShredder shredder = new DocumentShredder(values, batch.size());
          shredder.columns(this::add);
          documents = Optional.of(shredder.shape());
          places.add(columns.size() - 1);
        } else {
          places.add(columns.size());
          StructColumns.flatten(
              new Field(column.label(), column.field().type()), values, batch.size(), this::add);
        }
      }
      int timePlace =
          IntStream.range(0, columns.size())
              .filter(this::hasTimes)
              .findFirst()
              .orElse(fields.size());
      if (timePlace == fields.size()) {
        add(new Field("_rowtime", DataType.DATETIME), new LongColumn(batch.starts(), null));
      }
      addMarks();
      return new EventColumns(
          events.columns(),
          places,
          documents,
          timePlace,
          marks,
          events.faults().stream().map(fault -> fault.path().get(0)).collect(Collectors.toSet()));
    }

    private void addMarks() {
      if (!batch.hasConsecutiveArrivals()) {
        add(EventColumns.Mark.ARRIVAL, batch::arrival);
      }
      if (batch.hasLifetimes()) {
        add(EventColumns.Mark.END, batch::end);
        add(EventColumns.Mark.CLOSES, batch::closedArrival);
      }
      if (batch.removals() != null && Booleans.contains(batch.removals(), true)) {
        add(EventColumns.Mark.REMOVAL, row -> batch.isRemoval(row) ? 1 : 0);
      }
      if (batch.continuations() != null && Booleans.contains(batch.continuations(), true)) {
        add(EventColumns.Mark.CONTINUES, row -> batch.continuesUpdate(row) ? 1 : 0);
      }
    }

    private boolean hasTimes(int place) {
      DataType type = fields.get(place).type();
      Column column = columns.get(place);
      return IntStream.range(0, batch.size())
          .allMatch(
              row -> column.box(row, type) instanceof Long time && time == batch.starts()[row]);
    }

    private void add(EventColumns.Mark mark, IntToLongFunction values) {
      marks.put(mark, fields.size());
      add(
          new Field("_" + mark.name().toLowerCase(Locale.ROOT), DataType.BIGINT),
          new LongColumn(IntStream.range(0, batch.size()).mapToLong(values).toArray(), null));
    }

    private void add(Field field, Column column) {
      fields.add(field);
      columns.add(column);
    }
  }
}
