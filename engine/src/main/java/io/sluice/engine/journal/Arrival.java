package io.sluice.engine.journal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.time.RowNotice;
import io.sluice.planner.plan.ScanColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a stream's time gate let through at one moment: events, and then a CTI or the end. It holds
 * the gate's verdicts, so that reading it again gives the same rows whatever has changed since. For
 * a view it is the changes that one entry of its inputs caused.
 *
 * @param columns those of the batch
 * @param batch null if there are no events
 * @param faults values that did not fit, which are NULL in the batch; each path begins with the
 *     number of one of its columns
 * @param late the late rows, and why they are
 * @param payloads each row's message, to show in an error, or null where it is not known
 */
public record Arrival(
    long time,
    List<ScanColumn> columns,
    @Nullable Batch batch,
    List<FieldFault> faults,
    List<RowNotice> late,
    long cti,
    Signal signal,
    @Nullable IntFunction<@Nullable String> payloads) {

  private static final long BYTES_PER_LATE_ROW = 64;
  private static final long BYTES_PER_FAULT = 160;

  /** One that says no more of its source than whether it ends. */
  public Arrival(
      long time,
      List<ScanColumn> columns,
      @Nullable Batch batch,
      List<FieldFault> faults,
      List<RowNotice> late,
      long cti,
      boolean ends,
      @Nullable IntFunction<@Nullable String> payloads) {
    this(time, columns, batch, faults, late, cti, Signal.endIf(ends), payloads);
  }

  public static Arrival ofCti(long time, long cti, boolean ends) {
    return ofCti(time, cti, Signal.endIf(ends));
  }

  public static Arrival ofCti(long time, long cti, Signal signal) {
    return new Arrival(time, List.of(), null, List.of(), List.of(), cti, signal, null);
  }

  /** The events of several that have the same columns or none, as one with no time or CTI. */
  static Arrival concat(List<Arrival> all) {
    List<Arrival> parts = all.stream().filter(part -> part.size() > 0).toList();
    if (parts.isEmpty()) {
      return ofCti(0, 0, false);
    }
    List<ScanColumn> columns = parts.get(0).columns;
    List<Batch> batches = parts.stream().map(part -> requireNonNull(part.batch)).toList();
    Batch batch = Batch.concat(batches, Lists.transform(columns, ScanColumn::field));
    if (batches.stream().anyMatch(Batch::hasLifetimes)) {
      batch =
          batch
              .withEnds(each(batches, part -> part::end))
              .withClosedArrivals(each(batches, part -> part::closedArrival));
    }
    List<FieldFault> faults = new ArrayList<>();
    List<RowNotice> late = new ArrayList<>();
    KeptPayloads payloads = new KeptPayloads(new TreeMap<>());
    int first = 0;
    for (Arrival part : parts) {
      for (FieldFault fault : part.faults) {
        faults.add(new FieldFault(first + fault.row(), fault.path(), fault.reason()));
      }
      for (RowNotice notice : part.late) {
        late.add(new RowNotice(first + notice.row(), notice.explanation()));
      }
      KeptPayloads.of(part.payloads).copyTo(payloads, 0, part.size(), first);
      first += part.size();
    }
    faults.sort(Comparator.comparingInt(FieldFault::row));
    return new Arrival(0, columns, batch, faults, late, 0, false, payloads);
  }

  /** Those of a range of rows, numbered from its first. They are in the order of their rows. */
  static List<FieldFault> faultsIn(List<FieldFault> all, int from, int to) {
    return in(all, FieldFault::row, from, to)
        .map(fault -> new FieldFault(fault.row() - from, fault.path(), fault.reason()))
        .toList();
  }

  /** As {@link #faultsIn}. */
  static List<RowNotice> lateIn(List<RowNotice> all, int from, int to) {
    return in(all, RowNotice::row, from, to)
        .map(notice -> new RowNotice(notice.row() - from, notice.explanation()))
        .toList();
  }

  /** An estimate of the heap that its faults and late notices hold. */
  long noticeBytes() {
    long bytes = BYTES_PER_LATE_ROW * late.size() + KeptPayloads.of(payloads).bytes();
    for (FieldFault fault : faults) {
      bytes += BYTES_PER_FAULT + fault.reason().length();
    }
    return bytes;
  }

  public boolean ends() {
    return signal == Signal.END || signal == Signal.RESET;
  }

  /** Whether its source is silent after it. */
  public boolean leavesSilent(boolean wasSilent) {
    return signal == Signal.SILENT || (wasSilent && signal == Signal.NONE);
  }

  /**
   * With the signal that tells a reader whether its source is silent, if the reader must be told.
   */
  public Arrival telling(boolean silent, boolean wasSilent) {
    return silent == wasSilent ? this : saying(silent ? Signal.SILENT : Signal.BUSY);
  }

  /** With a signal, unless it has one already. */
  public Arrival saying(Signal news) {
    return signal == Signal.NONE && news != Signal.NONE ? at(time, cti, news) : this;
  }

  public int size() {
    return batch == null ? 0 : batch.size();
  }

  /**
   * The starts of its events; as one of its columns if they are, which may know that it ascends.
   */
  public Column times() {
    Batch all = requireNonNull(batch);
    for (Column column : all.rows().columns()) {
      if (column instanceof LongColumn times && times.values() == all.starts()) {
        return times;
      }
    }
    return new LongColumn(all.starts(), null);
  }

  /** Where a column is in the batch, or -1. */
  public int indexOf(ScanColumn column) {
    return indexOf(column, columns);
  }

  /** Where a scan finds a column among those of some events, or -1. */
  public static int indexOf(ScanColumn column, List<ScanColumn> columns) {
    for (int index = 0; index < columns.size(); index++) {
      ScanColumn own = columns.get(index);
      if (own.field().equals(column.field())
          && (own.origin() == ScanColumn.Origin.METADATA)
              == (column.origin() == ScanColumn.Origin.METADATA)) {
        return index;
      }
    }
    return -1;
  }

  /**
   * With only its first columns, which are the given ones, and with the payloads of as many faulty
   * and late rows as are allowed.
   */
  public Arrival keeping(List<ScanColumn> first, BooleanSupplier allowed) {
    Batch all = requireNonNull(batch);
    List<FieldFault> own =
        faults.isEmpty()
            ? faults
            : faults.stream().filter(fault -> fault.path().get(0) < first.size()).toList();
    NavigableMap<Integer, String> kept = new TreeMap<>();
    for (int row :
        Iterables.concat(
            Lists.transform(own, FieldFault::row), Lists.transform(late, RowNotice::row))) {
      if (payloads == null || !(kept.containsKey(row) || allowed.getAsBoolean())) {
        break;
      }
      kept.computeIfAbsent(row, payloads::apply);
    }
    return new Arrival(
        time,
        first,
        all.withRows(new Rows(all.size(), all.rows().columns().subList(0, first.size()))),
        own,
        late,
        cti,
        signal,
        kept.isEmpty() ? null : new KeptPayloads(kept));
  }

  /** Only the given rows, which are in ascending order. */
  public Arrival select(int[] rows) {
    if (rows.length == size()) {
      return this;
    }
    if (rows.length == 0) {
      return ofCti(time, cti, signal);
    }
    List<FieldFault> keptFaults = new ArrayList<>();
    for (FieldFault fault : faults) {
      int row = Arrays.binarySearch(rows, fault.row());
      if (row >= 0) {
        keptFaults.add(new FieldFault(row, fault.path(), fault.reason()));
      }
    }
    List<RowNotice> keptLate = new ArrayList<>();
    for (RowNotice notice : late) {
      int row = Arrays.binarySearch(rows, notice.row());
      if (row >= 0) {
        keptLate.add(new RowNotice(row, notice.explanation()));
      }
    }
    IntFunction<@Nullable String> all = payloads;
    return new Arrival(
        time,
        columns,
        requireNonNull(batch).select(rows, rows.length),
        keptFaults,
        keptLate,
        cti,
        signal,
        all == null ? null : row -> all.apply(rows[row]));
  }

  /** A range of the rows, each with the marks that it has. */
  Arrival slice(int from, int to) {
    if (from == to || to - from == size()) {
      return from == to ? ofCti(time, cti, signal) : this;
    }
    Batch all = requireNonNull(batch);
    return new Arrival(
        time,
        columns,
        all.gather(RowArrays.range(from, to), to - from, all.rows().slice(from, to)),
        faultsIn(faults, from, to),
        lateIn(late, from, to),
        cti,
        signal,
        KeptPayloads.of(payloads).in(from, to));
  }

  Arrival at(long newTime, long newCti, Signal newSignal) {
    return new Arrival(newTime, columns, batch, faults, late, newCti, newSignal, payloads);
  }

  /** With another batch of as many rows, and the late ones of those. */
  Arrival with(Batch newBatch, List<RowNotice> newLate) {
    return new Arrival(time, columns, newBatch, faults, newLate, cti, signal, payloads);
  }

  private static long[] each(List<Batch> parts, Function<Batch, IntToLongFunction> value) {
    return parts.stream()
        .flatMapToLong(part -> IntStream.range(0, part.size()).mapToLong(value.apply(part)))
        .toArray();
  }

  private static <T> Stream<T> in(List<T> all, ToIntFunction<T> row, int from, int to) {
    // No notice is at half a row, so the search gives where the range begins.
    int first =
        -1
            - Collections.binarySearch(
                Lists.transform(all, each -> (double) row.applyAsInt(each)), from - 0.5);
    return all.subList(first, all.size()).stream().takeWhile(each -> row.applyAsInt(each) < to);
  }
}
