package io.sluice.storage.table;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.primitives.Ints;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.storage.disk.MemoryDisk;
import io.sluice.storage.segment.SegmentStore;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table with tiny buffers equals a list, whenever its background work gets done. */
class SortedTableTest {
  private static final List<Field> FIELDS =
      List.of(
          new Field("k", DataType.STRING),
          new Field("t", DataType.DATETIME),
          new Field("v", DataType.BIGINT));
  private static final List<Integer> ALL = List.of(0, 1, 2);
  private static final SortLayout BY_TIME = new SortLayout(FIELDS, List.of(0, 1), ALL, 1, 8);
  private static final SortLayout BY_KEY =
      new SortLayout(FIELDS, List.of(0), ALL, SortLayout.NO_TIME, 8);

  private final MemoryDisk disk = new MemoryDisk();
  private final SegmentStore segments = new SegmentStore(disk);
  private final Deque<Runnable> work = new ArrayDeque<>();
  private final TableStore store =
      new TableStore(segments, false, 400_000, Long.MAX_VALUE, work::add);
  private SortedTable table = new SortedTable(BY_KEY, store);
  private Compactor compactor = new Compactor(table, store, "t", () -> {});

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void snapshotsAndScansEqualTheModelAndNoFileIsLeft(int seed) throws IOException {
    Random random = new Random(seed);
    boolean timed = seed % 2 == 0;
    int keys = seed < 3 ? 5000 : 3;
    open(new SortedTable(timed ? BY_TIME : BY_KEY, store));
    List<List<@Nullable Object>> model = new ArrayList<>();
    TableSnapshot old = table.snapshot();
    List<List<@Nullable Object>> oldModel = List.of();
    for (long step = 0; step < 240; step++) {
      for (int change = random.nextInt(200); change > 0; change--) {
        List<@Nullable Object> row =
            Arrays.asList(
                random.nextInt(50) == 0 ? null : "k" + random.nextInt(keys),
                step / 4 - random.nextInt(8),
                (long) random.nextInt(2));
        if (random.nextInt(3) > 0) {
          table.add(columns(row), 0);
          model.add(row);
        } else {
          List<@Nullable Object> leaving =
              model.isEmpty() || random.nextInt(20) == 0
                  ? row
                  : model.get(random.nextInt(model.size()));
          assertThat(table.remove(columns(leaving), 0)).isEqualTo(model.remove(leaving));
        }
      }
      if (timed && random.nextInt(4) == 0) {
        expire(step / 4 - 30, random.nextBoolean(), model);
      }
      for (int jobs = random.nextInt(4); jobs > 0; jobs--) {
        compactor.maintain();
        Optional.ofNullable(work.poll()).ifPresent(Runnable::run);
      }
      if (step % 20 == 19) {
        assertSame(scan(old, ScanFilter.NONE), oldModel);
        check(model, random);
        if (!oldModel.isEmpty()) {
          probe(old, oldModel, random);
        }
        TableSnapshot now = table.snapshot();
        restore(now);
        // The older one is saved after the newer, as the first rows of a reader may be.
        try (TableSnapshot again = reread(old)) {
          assertSame(scan(again, ScanFilter.NONE), oldModel);
        }
        old.close();
        old = now;
        oldModel = List.copyOf(model);
        check(model, random);
      }
    }
    assertThat(old.hasSegments()).isTrue();
    old.close();
    compactor.close();
    work.forEach(Runnable::run);
    assertThat(SegmentStore.files(disk)).isEmpty();
  }

  @Test
  void fewSegmentsCoverAKeyAndEqualRowsAreNotMergedForEver() {
    Random random = new Random(5);
    for (int row = 0; row < 60_000; row++) {
      table.add(columns(Arrays.asList(row % 6 == 0 ? "same" : "k" + random.nextInt(), 0L, 0L)), 0);
      for (compactor.maintain(); !work.isEmpty(); compactor.maintain()) {
        work.remove().run();
      }
    }
    SegmentIndex index = new SegmentIndex(table.segments());
    assertThat(table.segments()).hasSizeGreaterThan(60);
    for (int probe = 0; probe < 100; probe++) {
      int depth = index.candidates(new Object[] {"k" + random.nextInt(), 0L, 0L}).size();
      assertThat(depth).isLessThan(16);
    }
  }

  @Test
  void aCachedPageKeepsNoDictionaryAndSmallPagesHaveNoLargeOne() {
    for (int keys : List.of(4, 500)) {
      List<List<?>> rows = new ArrayList<>();
      for (long row = 0; row < 2000; row++) {
        rows.add(List.of("k" + row % keys, 0L, row));
      }
      try (SortedSegment sorted =
          SortedSegment.write(BY_KEY, Rows.of(FIELDS, rows), segments, "t")) {
        ObjectColumn read = (ObjectColumn) sorted.segment.readPage(0, 0, null, 0);
        ObjectColumn cached = (ObjectColumn) store.page(sorted.segment, 0, 0);

        assertThat(read.dictionary() != null).isEqualTo(keys == 4);
        assertThat(cached.dictionary()).isNull();
        assertThat(cached.get(3)).isEqualTo("k3");
      }
    }
  }

  @Test
  void rowsSortAsTheirValuesDo() {
    Random random = new Random(6);
    List<String> pieces =
        List.of(
            "",
            "\0",
            "a",
            "b",
            "abcdefg",
            "\u00fd",
            "\u00fe",
            "\u00ff",
            "\u0416",
            "\uffff",
            "\ud83d\ude00",
            "\ud83d\ude01");
    List<@Nullable Long> numbers = Arrays.asList(null, Long.MIN_VALUE, -1L, 0L, 7L);
    for (int round = 0; round < 500; round++) {
      String prefix = pieces.get(random.nextInt(pieces.size()));
      int variety = 1 + random.nextInt(pieces.size());
      List<List<@Nullable Object>> rows = new ArrayList<>();
      for (int row = random.nextInt(40); row >= 0; row--) {
        String text =
            prefix
                + random
                    .ints(random.nextInt(4), 0, variety)
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
        rows.add(
            Arrays.asList(
                random.nextInt(9) == 0 ? null : text,
                numbers.get(random.nextInt(numbers.size())),
                (long) row % 3));
      }
      List<Integer> columns = new ArrayList<>(ALL);
      Collections.shuffle(columns, random);
      ColumnOrder order = new ColumnOrder(FIELDS, columns.subList(0, 1 + random.nextInt(3)));
      Column[] values = Rows.of(FIELDS, rows).columnArray();
      int[] sorted = RowArrays.range(0, rows.size());
      order.sort(values, sorted);
      assertThat(Ints.asList(sorted))
          .isEqualTo(
              IntStream.range(0, rows.size())
                  .boxed()
                  .sorted(Comparator.comparing(row -> order.box(values, row), ColumnOrder::compare))
                  .toList());
    }
  }

  @Test
  void aFilterKnowsItsKeysAndFewOthers() {
    ColumnOrder key = BY_TIME.byKey();
    LongUnaryOperator hash =
        row -> key.hash(columns(Arrays.asList("device-" + row % 2000, row / 2000 * 60_000, 0L)), 0);
    byte[] filter = KeyFilter.create(KeyFilter.KEYS);
    LongStream.range(0, KeyFilter.KEYS).map(hash).forEach(known -> KeyFilter.add(filter, known));
    assertThat(
            LongStream.range(0, KeyFilter.KEYS)
                .map(hash)
                .allMatch(known -> KeyFilter.mayHave(filter, known)))
        .isTrue();
    assertThat(
            LongStream.range(5000, 25_000)
                .map(hash)
                .filter(other -> KeyFilter.mayHave(filter, other))
                .count())
        .isLessThan(200);
  }

  private void expire(long through, boolean taken, List<List<@Nullable Object>> model) {
    Predicate<List<@Nullable Object>> due =
        row -> row.get(1) instanceof Long time && time <= through;
    List<List<@Nullable Object>> gone = new ArrayList<>();
    while (taken && table.mayHaveThrough(through)) {
      gone.addAll(boxed(table.takeThrough(through)));
    }
    table.dropThrough(through);
    assertSame(gone, model.stream().filter(due).filter(row -> taken).toList());
    model.removeIf(due);
  }

  private void check(List<List<@Nullable Object>> model, Random random) {
    try (TableSnapshot now = table.snapshot()) {
      assertSame(
          now.parts().stream().flatMap(part -> boxed(part.read(ALL)).stream()).toList(), model);
      assertThat(now.split(ALL).rows()).hasValue(model.size());
      probe(now, model, random);
    }
  }

  private void probe(TableSnapshot now, List<List<@Nullable Object>> model, Random random) {
    for (int probe = 0; probe < 10; probe++) {
      List<@Nullable Object> row = model.get(random.nextInt(model.size()));
      int named = row.get(0) == null ? 0 : 1 + random.nextInt(2);
      ScanFilter filter =
          new ScanFilter(
              IntStream.range(0, named)
                  .mapToObj(column -> ColumnTest.between(column, row.get(column), row.get(column)))
                  .toList());
      Predicate<List<@Nullable Object>> passes =
          other -> other.subList(0, named).equals(row.subList(0, named));
      assertSame(
          scan(now, filter).stream().filter(passes).toList(),
          model.stream().filter(passes).toList());
    }
  }

  private void restore(TableSnapshot snapshot) {
    try (TableSnapshot saved = reread(snapshot)) {
      open(SortedTable.restore(saved, store));
    }
  }

  private TableSnapshot reread(TableSnapshot snapshot) {
    try (SavedSegments saved = new SavedSegments(segments, "t", List.of())) {
      StateWriter state = new StateWriter();
      snapshot.write(state, saved);
      return TableSnapshot.read(new StateReader(state.toParts()), saved);
    }
  }

  private void open(SortedTable next) {
    compactor.close();
    table = next;
    compactor = new Compactor(table, store, "t", () -> {});
  }

  private static void assertSame(
      List<List<@Nullable Object>> actual, List<List<@Nullable Object>> expected) {
    assertThat(HashMultiset.create(actual)).isEqualTo(HashMultiset.create(expected));
  }

  private static List<List<@Nullable Object>> scan(TableSnapshot snapshot, ScanFilter filter) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    snapshot
        .split(ALL)
        .read(filter, false)
        .forEachRemaining(batch -> rows.addAll(boxed(batch.rows())));
    return rows;
  }

  private static List<List<@Nullable Object>> boxed(Rows rows) {
    return IntStream.range(0, rows.size()).mapToObj(row -> rows.box(row, FIELDS)).toList();
  }

  private static Column[] columns(List<@Nullable Object> row) {
    return Rows.of(FIELDS, List.of(row)).columnArray();
  }
}
