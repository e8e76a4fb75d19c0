package io.sluice.engine.durable;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.sluice.connectors.spi.Change;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The changes that one entry gives. They may fill much of the heap, so they stay in their batches,
 * and each is boxed only when it is read.
 */
final class EntryChanges {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Place(Column[] values, int row, int number) {}

  private static final Comparator<Place> BY_VALUES =
      (one, other) -> Keys.compare(one.values, one.row, other.values, other.row);

  private final List<Batch> batches;
  private final List<Field> columns;

  /** The number of each batch's first row, and then the count of all. */
  private final int[] starts;

  /** No batch is empty. */
  EntryChanges(List<Batch> batches, List<Field> columns) {
    this.batches = batches;
    this.columns = columns;
    this.starts = new int[batches.size() + 1];
    for (int batch = 0; batch < batches.size(); batch++) {
      starts[batch + 1] = starts[batch] + batches.get(batch).size();
    }
  }

  /** A row that leaves and enters with one entry is updated, so only its last change is given. */
  List<Change> net(List<Integer> key) {
    IntStream kept = IntStream.range(0, size());
    if (batches.stream().anyMatch(EntryChanges::hasRemoval)) {
      KeyTable distinct = new KeyTable(Keys.fields(columns, key));
      int[] slots = new int[size()];
      int[] lastOfSlot = new int[size()];
      for (int batch = 0; batch < batches.size(); batch++) {
        Column[] values = Keys.columns(batches.get(batch).rows(), key);
        for (int number = starts[batch]; number < starts[batch + 1]; number++) {
          slots[number] = distinct.add(values, number - starts[batch]);
          lastOfSlot[slots[number]] = number;
        }
      }
      kept = kept.filter(number -> lastOfSlot[slots[number]] == number);
    }
    return boxed(kept.toArray());
  }

  /** Sorts short runs and merges them, which takes two numbers for each row. */
  List<Change> sortedBy(List<Integer> sortColumns) {
    List<Iterator<Place>> runs = new ArrayList<>();
    for (int batch = 0; batch < batches.size(); batch++) {
      int start = starts[batch];
      Column[] values = Keys.columns(batches.get(batch).rows(), sortColumns);
      int[] rows = RowArrays.range(0, batches.get(batch).size());
      for (List<Integer> run : Lists.partition(Ints.asList(rows), Batch.PREFERRED_SIZE)) {
        run.sort((one, other) -> Keys.compare(values, one, values, other));
        runs.add(Iterators.transform(run.iterator(), row -> new Place(values, row, start + row)));
      }
    }
    Iterator<Place> merged = Iterators.mergeSorted(runs, BY_VALUES);
    int[] numbers = new int[size()];
    Arrays.setAll(numbers, unused -> merged.next().number);
    return boxed(numbers);
  }

  /** It does not depend on the order of the rows. */
  long hashOf(List<Integer> hashed) {
    long sum = 0;
    for (Batch batch : batches) {
      Column[] values = Keys.columns(batch.rows(), hashed);
      sum += IntStream.range(0, batch.size()).mapToLong(row -> Keys.hash(values, row)).sum();
    }
    return sum;
  }

  private int size() {
    return starts[batches.size()];
  }

  private List<Change> boxed(int[] numbers) {
    return Lists.transform(Ints.asList(numbers), this::box);
  }

  private Change box(int number) {
    int found = Arrays.binarySearch(starts, number);
    int index = found < 0 ? -found - 2 : found;
    Batch batch = batches.get(index);
    int row = number - starts[index];
    return new Change(batch.rows().box(row, columns), batch.isRemoval(row));
  }

  private static boolean hasRemoval(Batch batch) {
    return IntStream.range(0, batch.size()).anyMatch(batch::isRemoval);
  }
}
