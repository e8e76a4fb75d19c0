package io.sluice.engine.journal;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Longs;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.spi.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * All of a segment's entries but their events. At a trickle there is an entry for each event, so
 * each series is stored as small differences.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record EntryTable(long[] numbers, long[] endEvents, long[] times, long[] ctis, long[] signals) {
  /** Fewer entries are not worth reading the events' times for. */
  private static final int LEAST_RELATIVE = 256;

  static EntryTable of(List<Entry> entries) {
    return new EntryTable(
        entries.stream().mapToLong(Entry::number).toArray(),
        entries.stream().mapToLong(Entry::endEvent).toArray(),
        entries.stream().mapToLong(Entry::time).toArray(),
        entries.stream().mapToLong(entry -> entry.arrival().cti()).toArray(),
        entries.stream().mapToLong(entry -> entry.arrival().signal().code).toArray());
  }

  static EntryTable concat(List<EntryTable> parts) {
    return each(
        series ->
            Longs.concat(parts.stream().map(part -> part.series(series)).toArray(long[][]::new)));
  }

  /** The starts are those of the events from {@code firstEvent} on. */
  static EntryTable decode(byte[] bytes, long firstEvent, Supplier<long[]> starts) {
    CodedInputStream input = CodedInputStream.newInstance(bytes);
    List<long[]> all = new ArrayList<>();
    Supplier<long[]> latest = Suppliers.memoize(() -> latest(all.get(1), firstEvent, starts.get()));
    try {
      for (int size = input.readUInt32(); !input.isAtEnd(); ) {
        long[] base = input.readBool() ? latest.get() : new long[size];
        long[] values = new long[size];
        long offset = 0;
        for (int entry = 0; entry < size; entry++) {
          offset += input.readSInt64();
          values[entry] = base[entry] + offset;
        }
        all.add(values);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return each(all::get);
  }

  int size() {
    return numbers.length;
  }

  long bytes() {
    return 5L * Long.BYTES * size();
  }

  /** The index of the first entry with a higher number. */
  int after(long number) {
    int found = Arrays.binarySearch(numbers, number);
    return found < 0 ? -found - 1 : found + 1;
  }

  /** Less the entries up to a number that have no events and no signal, but for the outer ones. */
  EntryTable withoutProvisional(long through) {
    int[] kept =
        IntStream.range(0, size())
            .filter(
                entry ->
                    entry == 0
                        || entry == size() - 1
                        || numbers[entry] > through
                        || !Signal.of(signals[entry]).isRepeated()
                        || endEvents[entry] > endEvents[entry - 1])
            .toArray();
    return each(series -> RowArrays.gather(series(series), kept, kept.length));
  }

  /** Arrival times and CTIs mostly keep their distance from the latest event's time. */
  Bytes encode(long firstEvent, long[] starts) {
    long[] none = new long[size()];
    long[] latest = latest(endEvents, firstEvent, starts);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream output = CodedOutputStream.newInstance(bytes);
    try {
      output.writeUInt32NoTag(size());
      for (int series = 0; series < 5; series++) {
        long[] plain = steps(series(series), none);
        long[] relative = steps(series(series), latest);
        boolean isRelative = series > 1 && size() >= LEAST_RELATIVE && bits(relative) < bits(plain);
        output.writeBoolNoTag(isRelative);
        for (long step : isRelative ? relative : plain) {
          output.writeSInt64NoTag(step);
        }
      }
      output.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Bytes.wrap(bytes.toByteArray());
  }

  private long[] series(int index) {
    return List.of(numbers, endEvents, times, ctis, signals).get(index);
  }

  private static EntryTable each(IntFunction<long[]> series) {
    return new EntryTable(
        series.apply(0), series.apply(1), series.apply(2), series.apply(3), series.apply(4));
  }

  /** For each entry the highest start so far. */
  private static long[] latest(long[] endEvents, long firstEvent, long[] starts) {
    long[] latest = new long[endEvents.length];
    long highest = 0;
    for (int entry = 0, row = 0; entry < latest.length; entry++) {
      for (; row < endEvents[entry] - firstEvent; row++) {
        highest = Math.max(highest, starts[row]);
      }
      latest[entry] = highest;
    }
    return latest;
  }

  private static long[] steps(long[] values, long[] base) {
    long[] steps = new long[values.length];
    Arrays.setAll(steps, i -> values[i] - base[i] - (i == 0 ? 0 : values[i - 1] - base[i - 1]));
    return steps;
  }

  private static long bits(long[] steps) {
    return Arrays.stream(steps).map(step -> 64 - Long.numberOfLeadingZeros(Math.abs(step))).sum();
  }
}
