package io.sluice.engine.journal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.state.StateReader;
import io.sluice.core.time.RowNotice;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.storage.Log;
import io.sluice.storage.LogSegment;
import io.sluice.storage.segment.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Entries of a journal in a segment, which has a row for each event. Safe for many threads. */
public final class EntrySegment implements LogSegment<Entry> {
  /** The first attachment. If it has any faults or late rows, one for each page follows. */
  private static final int TABLE = 0;

  private static final int PAGE_ENTRIES = 1024;
  private static final long BYTES_PER_NOTICE = 250;
  private static final Interner<EventColumns> LAYOUTS = Interners.newWeakInterner();

  private record PageNotices(
      List<FieldFault> faults, List<RowNotice> late, KeptPayloads payloads) {}

  private final Segment segment;
  private final Extent extent;
  private final long firstTime;
  private final long firstEndEvent;
  private final long firstArrival;
  private final boolean hasLate;
  private final EventColumns layout;

  EntrySegment(Segment segment) {
    StateReader label = new StateReader(segment.label().toArray());
    this.segment = segment;
    this.extent =
        new Extent(
            label.readLong(),
            label.readLong(),
            label.readLong(),
            label.readLong(),
            label.readLong(),
            label.readInt(),
            label.readLong());
    this.firstTime = label.readLong();
    this.firstEndEvent = label.readLong();
    this.firstArrival = label.readLong();
    this.hasLate = label.readBoolean();
    this.layout = LAYOUTS.intern(EventColumns.read(label));
  }

  @Override
  public Segment segment() {
    return segment;
  }

  @Override
  public Extent extent() {
    return extent;
  }

  /** Equal ones are the same object. */
  public EventColumns layout() {
    return layout;
  }

  /** When its first entry arrived. */
  public long firstTime() {
    return firstTime;
  }

  @Override
  public List<Entry> after(long number) {
    EntryTable table = table();
    int first = table.after(number);
    int from = firstRow(table, first);
    int pageEnd = (from / segment.pageRows() + 1) * segment.pageRows();
    int end = first + 1;
    while (end < Math.min(table.size(), first + PAGE_ENTRIES)
        && firstRow(table, end + 1) <= pageEnd) {
      end++;
    }
    Arrival events = events(from, firstRow(table, end));
    List<Entry> entries = new ArrayList<>();
    for (int entry = first; entry < end; entry++) {
      Arrival own =
          events
              .slice(firstRow(table, entry) - from, firstRow(table, entry + 1) - from)
              .at(table.times()[entry], table.ctis()[entry], Signal.of(table.signals()[entry]));
      entries.add(Entry.of(table.numbers()[entry], table.endEvents()[entry], own));
    }
    return entries;
  }

  @Override
  public Optional<Log.Place> first(long after, long event, long time) {
    if (after < extent.firstNumber() && event < firstEndEvent && time <= firstTime) {
      return Optional.of(new Log.Place(extent.firstNumber(), extent.firstEvent()));
    }
    EntryTable table = table();
    for (int entry = table.after(after); entry < table.size(); entry++) {
      if (table.endEvents()[entry] > event && table.times()[entry] >= time) {
        return Optional.of(
            new Log.Place(table.numbers()[entry], extent.firstEvent() + firstRow(table, entry)));
      }
    }
    return Optional.empty();
  }

  @Override
  public long floor(long number) {
    EntryTable table = table();
    int next = table.after(number);
    return next == 0 ? 0 : table.numbers()[next - 1];
  }

  /** Those of a range of rows, numbered from its first. */
  public List<FieldFault> faults(int from, int to) {
    return layout.faulty().isEmpty()
        ? List.of()
        : notices(
            from, to, (page, first) -> Arrival.faultsIn(page.faults, from - first, to - first));
  }

  /**
   * Some events of a range of rows, none marked late, with NULL in the columns that are not wanted.
   *
   * @param selected counted from {@code from}
   * @param wanted by the numbers of its own columns
   * @param fields of documents, to be given as further columns; none needs the documents' text
   */
  public Arrival read(
      int from, int to, int[] selected, FieldSelection wanted, List<ScanColumn> fields) {
    int size = selected.length;
    IntFunction<Column> stored =
        place -> {
          Column all = segment.read(place, from, to);
          return size == to - from ? all : all.gather(selected, size);
        };
    List<ScanColumn> columns = new ArrayList<>(layout.columns());
    List<Column> values = new ArrayList<>();
    for (ScanColumn column : layout.columns()) {
      int place = layout.places().get(values.size());
      int number = values.size();
      if (!wanted.reads(List.of(number))) {
        values.add(Column.ofNulls(column.field().type(), size));
      } else if (column.origin() == ScanColumn.Origin.DOCUMENT) {
        List<Column> parts = IntStream.range(0, place).mapToObj(stored).toList();
        values.add(DocumentTemplate.fill(stored.apply(place), parts, size));
      } else {
        values.add(
            StructColumns.assemble(
                column.field().type(),
                place,
                stored,
                size,
                path -> wanted.reads(Stream.concat(Stream.of(number), path.stream()).toList())));
      }
    }
    for (ScanColumn field : fields) {
      columns.add(field);
      values.add(
          layout
              .documents()
              .flatMap(shape -> shape.find(field.label()))
              .orElseThrow()
              .read(stored, size));
    }
    boolean faulty = layout.faulty().stream().anyMatch(column -> wanted.reads(List.of(column)));
    Arrival some =
        new Arrival(
                firstTime,
                columns,
                marks(from, to),
                faulty ? faults(from, to) : List.of(),
                List.of(),
                0,
                false,
                faulty ? payloads(from, to) : null)
            .select(selected);
    return some.with(requireNonNull(some.batch()).withRows(new Rows(size, values)), List.of());
  }

  /** The entries again, for a merge. */
  EntryRun toRun() {
    return new EntryRun(table(), extent.firstEvent(), events(0, segment.rows()));
  }

  private Arrival events(int from, int to) {
    if (from == to) {
      return Arrival.ofCti(firstTime, 0, false);
    }
    Arrival events = read(from, to, RowArrays.range(0, to - from), FieldSelection.ALL, List.of());
    if (!hasLate) {
      return events;
    }
    return new Arrival(
        events.time(),
        events.columns(),
        events.batch(),
        events.faults(),
        notices(from, to, (page, first) -> Arrival.lateIn(page.late, from - first, to - first)),
        events.cti(),
        events.signal(),
        payloads(from, to));
  }

  private KeptPayloads payloads(int from, int to) {
    KeptPayloads all = new KeptPayloads(new TreeMap<>());
    notices(from, to, (page, first) -> List.of(page.payloads.in(from - first, to - first)))
        .forEach(part -> all.byRow().putAll(part.byRow()));
    return all;
  }

  /** What {@code pick} takes of each page of a range, given the page's first row. */
  private <T> List<T> notices(int from, int to, BiFunction<PageNotices, Integer, List<T>> pick) {
    List<T> all = new ArrayList<>();
    for (int page = from / segment.pageRows(); page * segment.pageRows() < to; page++) {
      int number = page;
      PageNotices notices =
          segment.attachment(
              TABLE + 1 + page,
              bytes -> {
                StateReader state = new StateReader(bytes);
                long[] starts = segment.readLongs(layout.timePlace(), number, null, 0).values();
                return new PageNotices(
                    Notices.readFaults(state),
                    Notices.readLate(state, starts, segment.rowsOf(number)),
                    KeptPayloads.read(state));
              },
              read ->
                  BYTES_PER_NOTICE * (read.faults.size() + read.late.size())
                      + read.payloads.bytes());
      all.addAll(pick.apply(notices, page * segment.pageRows()));
    }
    return all;
  }

  /** A batch with no columns. */
  private Batch marks(int from, int to) {
    Function<EventColumns.Mark, Optional<long[]>> mark =
        which ->
            Optional.ofNullable(layout.marks().get(which))
                .map(place -> segment.readLongs(place, from, to));
    Batch batch =
        new Batch(new Rows(to - from, List.of()), segment.readLongs(layout.timePlace(), from, to))
            .withArrivalsFrom(firstArrival + from)
            .withEnds(mark.apply(EventColumns.Mark.END).orElse(null))
            .withClosedArrivals(mark.apply(EventColumns.Mark.CLOSES).orElse(null))
            .withRemovals(
                mark.apply(EventColumns.Mark.REMOVAL).map(EntrySegment::flags).orElse(null))
            .withContinuations(
                mark.apply(EventColumns.Mark.CONTINUES).map(EntrySegment::flags).orElse(null));
    return mark.apply(EventColumns.Mark.ARRIVAL).map(batch::withArrivals).orElse(batch);
  }

  private static boolean[] flags(long[] values) {
    boolean[] flags = new boolean[values.length];
    for (int row = 0; row < flags.length; row++) {
      flags[row] = values[row] != 0;
    }
    return flags;
  }

  private int firstRow(EntryTable table, int entry) {
    return entry == 0 ? 0 : (int) (table.endEvents()[entry - 1] - extent.firstEvent());
  }

  private EntryTable table() {
    return segment.attachment(
        TABLE,
        bytes ->
            EntryTable.decode(
                bytes,
                extent.firstEvent(),
                () -> segment.readLongs(layout.timePlace(), 0, segment.rows())),
        EntryTable::bytes);
  }
}
