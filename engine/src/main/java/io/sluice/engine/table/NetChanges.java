package io.sluice.engine.table;

import com.google.common.collect.ObjectArrays;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes one update of a transaction's changes, without the rows that both entered and left. */
final class NetChanges {
  private static final Field SIGNS = new Field("signs", DataType.STRING);

  private NetChanges() {}

  /** The rows that leave come first. Nothing if no change is left. */
  static Optional<Batch> of(List<Batch> changes, List<Field> fields) {
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    Batch all = Batch.concat(changes, fields);
    boolean isOneWay = changes.stream().map(batch -> batch.isRemoval(0)).distinct().count() == 1;
    Batch net = isOneWay ? all : cancel(all, fields);
    if (net.size() == 0) {
      return Optional.empty();
    }
    boolean[] continuations = new boolean[net.size()];
    Arrays.fill(continuations, 1, net.size(), true);
    return Optional.of(net.withContinuations(continuations));
  }

  private static Batch cancel(Batch all, List<Field> fields) {
    int[] numbers = numberSameRows(all.rows(), fields);
    int[] gains = new int[all.size()];
    for (int row = 0; row < all.size(); row++) {
      gains[numbers[row]] += all.isRemoval(row) ? -1 : 1;
    }
    int[] kept = new int[all.size()];
    int count = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
      for (int row = 0; row < all.size(); row++) {
        if (all.isRemoval(row) == (sign < 0) && Integer.signum(gains[numbers[row]]) == sign) {
          gains[numbers[row]] -= sign;
          kept[count++] = row;
        }
      }
    }
    return new Batch(all.rows().gather(kept, count), new long[count])
        .withRemovals(RowArrays.gatherMarks(all.removals(), kept, count));
  }

  private static int[] numberSameRows(Rows rows, List<Field> fields) {
    ZeroSigns zeros = new ZeroSigns(fields);
    Column[] values = rows.columnArray();
    ColumnBuilder signs = new ColumnBuilder(SIGNS.type(), rows.size());
    for (int row = 0; row < rows.size(); row++) {
      signs.set(row, zeros.of(values, row));
    }
    int[] numbers = new int[rows.size()];
    new KeyTable(Stream.concat(fields.stream(), Stream.of(SIGNS)).toList())
        .addAll(ObjectArrays.concat(values, signs.build()), 0, rows.size(), numbers);
    return numbers;
  }
}
