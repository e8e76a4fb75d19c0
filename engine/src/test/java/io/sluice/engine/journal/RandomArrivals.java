package io.sluice.engine.journal;

import com.google.common.collect.Lists;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.Lateness;
import io.sluice.core.time.RowNotice;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.ScanColumn;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;

/** Arrivals with all that a journal must keep, and a text for each entry that shows all of it. */
final class RandomArrivals {
  private static final List<String> VALUES =
      List.of(
          "1",
          "-0",
          "20",
          "20.0",
          "20.5",
          "20.50",
          "-0.0",
          "0.001",
          "1e3",
          "1E400",
          "0.30000000000000004",
          "123456789012345678901234567890",
          "12345678901234.5",
          "true",
          "null",
          "\"\"",
          "\"é😀\"",
          "\"a\\\"b\"",
          "\"\\u0041\"",
          "[1, {\"x\": 2.50}]",
          "{\"x\": 1.10, \"y\": {\"z\": \"s\"}}",
          "{}");
  private static final List<String> NAMES = List.of("a", "A", "b", "c d", "\\u0061");

  private final Random random;
  private final boolean schemaless;
  private final boolean lifetimes;
  private final List<ScanColumn> columns = new ArrayList<>();
  private long time = 1_700_000_000_000L;
  private long cti = time;
  private long arrivals;

  RandomArrivals(Random random) {
    this.random = random;
    this.schemaless = random.nextInt(3) == 0;
    this.lifetimes = random.nextInt(4) == 0;
    columns.add(
        schemaless
            ? new ScanColumn(ScanColumn.Origin.DOCUMENT, StreamSchema.DOCUMENT)
            : new ScanColumn(ScanColumn.Origin.FIELD, new Field("ts", DataType.DATETIME)));
    columns.add(new ScanColumn(ScanColumn.Origin.METADATA, new Field("topic", DataType.STRING)));
  }

  static String show(Entry entry) {
    Arrival arrival = entry.arrival();
    List<Object> parts =
        new ArrayList<>(
            List.of(
                entry.number(), entry.endEvent(), entry.time(), arrival.cti(), arrival.signal()));
    Batch batch = arrival.batch();
    for (int row = 0; row < arrival.size(); row++) {
      parts.add(batch.rows().box(row, Lists.transform(arrival.columns(), ScanColumn::field)));
      parts.add(
          List.of(
              batch.starts()[row], batch.end(row), batch.arrival(row), batch.closedArrival(row)));
      parts.add(List.of(batch.isRemoval(row), batch.continuesUpdate(row)));
    }
    arrival.faults().forEach(parts::add);
    arrival
        .late()
        .forEach(
            notice ->
                parts.add(
                    List.of(
                        notice.row(),
                        notice.explanation() instanceof Lateness known
                            ? List.of(known.time(), known.cti(), known.delay(), known.cause())
                            : notice.reason())));
    return parts.toString();
  }

  Arrival next(int size) {
    if (size == 0) {
      return Arrival.ofCti(
          time,
          cti += random.nextInt(9),
          random.nextInt(4) == 0
              ? List.of(Signal.values()).get(random.nextInt(Signal.values().length))
              : Signal.NONE);
    }
    if (!schemaless && random.nextInt(200) == 0) {
      columns.add(
          new ScanColumn(ScanColumn.Origin.FIELD, new Field("v" + columns.size(), DataType.FLOAT)));
    }
    long[] starts = new long[size];
    boolean[] marks = new boolean[size];
    boolean[] continuations = new boolean[size];
    List<List<Object>> rows = new ArrayList<>();
    List<RowNotice> late = new ArrayList<>();
    List<FieldFault> faults = new ArrayList<>();
    for (int row = 0; row < size; row++) {
      long start = (time += random.nextInt(20)) - random.nextInt(40);
      starts[row] = start;
      marks[row] = start < cti && random.nextInt(30) > 0;
      continuations[row] = row > 0 && random.nextInt(500) == 0;
      if (marks[row]) {
        late.add(
            new RowNotice(
                row,
                random.nextInt(30) == 0
                    ? () -> "late at " + start
                    : new Lateness(start, cti, 5 + cti - start, Lateness.Cause.EVENTS)));
      }
      cti = Math.max(cti, start - 5);
      if (random.nextInt(300) == 0) {
        faults.add(new FieldFault(row, List.of(0, 1), "bad at " + start));
      }
      List<Object> values =
          new ArrayList<>(List.of(schemaless ? document(start) : start, "t/" + row % 3));
      while (values.size() < columns.size()) {
        values.add(random.nextInt(9) == 0 ? null : random.nextInt(900) / 10.0);
      }
      rows.add(values);
    }
    Batch batch =
        new Batch(Rows.of(Lists.transform(columns, ScanColumn::field), rows), starts)
            .withContinuations(continuations)
            .withRemovals(random.nextInt(50) == 0 ? marks : null)
            .withArrivalsFrom(arrivals += random.nextInt(50) / 49);
    arrivals += size;
    if (lifetimes) {
      batch =
          batch
              .withEnds(random.longs(size, time, time + 9).toArray())
              .withClosedArrivals(random.longs(size, -1, 3).toArray());
    }
    return new Arrival(time, List.copyOf(columns), batch, faults, late, cti, false, null);
  }

  private String document(long start) {
    if (random.nextInt(3000) == 0) {
      return "{\"a\": NaN, \0}";
    }
    StringJoiner members = new StringJoiner(random.nextBoolean() ? "," : " ,\n", "{", "}");
    members.add("\"ts\":" + start);
    for (int left = random.nextInt(4); left > 0; left--) {
      members.add(
          "\"%s\": %s"
              .formatted(
                  NAMES.get(random.nextInt(NAMES.size())),
                  random.nextBoolean()
                      ? BigDecimal.valueOf(
                              random.nextLong() >> random.nextInt(64), random.nextInt(16))
                          .toPlainString()
                      : VALUES.get(random.nextInt(VALUES.size()))));
    }
    return members.toString();
  }
}
