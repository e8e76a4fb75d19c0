package io.sluice.storage.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.storage.disk.MemoryDisk;
import io.sluice.storage.segment.SegmentStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A search finds what a filter of a list does, wherever flushes and merges have put the rows. */
class KeySearchTest {
  private static final List<Field> FIELDS =
      List.of(
          new Field("k", DataType.STRING),
          new Field("n", DataType.BIGINT),
          new Field("v", DataType.BIGINT));
  private static final List<Integer> ALL = List.of(0, 1, 2);

  @ParameterizedTest
  @CsvSource({"0, 50", "1, 3", "1, 2000", "2, 40", "3, 5"})
  void aKeyHasAllItsRows(int keyColumns, int keys) {
    Random random = new Random(keys);
    Deque<Runnable> work = new ArrayDeque<>();
    TableStore store =
        new TableStore(
            new SegmentStore(new MemoryDisk()), false, 400_000, Long.MAX_VALUE, work::add);
    SortedTable table =
        new SortedTable(
            new SortLayout(FIELDS, ALL.subList(0, keyColumns), ALL, SortLayout.NO_TIME, 8), store);
    KeySearch search = new KeySearch(table);
    List<List<Object>> model = new ArrayList<>();
    Supplier<List<Object>> anyRow =
        () ->
            List.of(
                "k" + random.nextInt(keys), (long) random.nextInt(3), (long) random.nextInt(30));
    try (Compactor compactor = new Compactor(table, store, "t", () -> {})) {
      for (int step = 0; step < 60; step++) {
        for (int change = random.nextInt(300); change > 0; change--) {
          if (model.isEmpty() || random.nextInt(3) > 0) {
            model.add(anyRow.get());
            table.add(columns(model.get(model.size() - 1)), 0);
          } else {
            table.remove(columns(model.remove(random.nextInt(model.size()))), 0);
          }
        }
        compactor.maintain();
        if (random.nextBoolean()) {
          Optional.ofNullable(work.poll()).ifPresent(Runnable::run);
        }
        List<Object> wanted =
            random.nextBoolean() ? anyRow.get() : model.get(random.nextInt(model.size()));
        List<String> found = new ArrayList<>();
        search.find(
            columns(wanted),
            0,
            (values, row) ->
                found.add(new Rows(row + 1, List.of(values)).box(row, FIELDS).toString()));

        assertThat(found.stream().sorted().toList())
            .isEqualTo(
                model.stream()
                    .filter(row -> row.subList(0, keyColumns).equals(wanted.subList(0, keyColumns)))
                    .map(List::toString)
                    .sorted()
                    .toList());
      }
      assertThat(table.segments()).hasSizeGreaterThan(1);
    }
  }

  private static Column[] columns(List<Object> row) {
    return Rows.of(FIELDS, List.of(row)).columnArray();
  }
}
