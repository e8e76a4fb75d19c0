package io.sluice.core.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class KeyCacheTest {
  private static final List<DataType> TYPES =
      List.of(DataType.STRING, DataType.BIGINT, DataType.BIGINT, DataType.FLOAT);

  @Test
  void itFindsTheSlotsThatTheTableGivesRowByRow() {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed * 7919L);
      List<Field> fields =
          random
              .ints(1 + seed % 3, 0, TYPES.size())
              .mapToObj(type -> new Field("k", TYPES.get(type)))
              .toList();
      KeyTable plain = new KeyTable(fields);
      KeyCache cache = new KeyCache(new KeyTable(fields), fields);
      @Nullable Object[] dictionary = {};
      for (int batch = 0; batch < 30; batch++) {
        if (batch % 7 == 0) {
          dictionary =
              Arrays.copyOf(
                  random.ints(1 + random.nextInt(30), 0, 40).mapToObj(id -> "d" + id).toArray(),
                  31);
        }
        int size = 1 + random.nextInt(400);
        Column[] key = new Column[fields.size()];
        for (int column = 0; column < key.length; column++) {
          key[column] = column(fields.get(column).type(), size, dictionary, random);
        }
        boolean adds = batch < 20;
        int[] expected =
            IntStream.range(0, size)
                .map(row -> adds ? plain.add(key, row) : plain.find(key, row))
                .toArray();

        int[] slots = adds ? cache.add(key, size) : cache.find(key, size);

        assertThat(Arrays.copyOf(slots, size))
            .as("seed %d, batch %d", seed, batch)
            .isEqualTo(expected);
      }
    }
  }

  private static Column column(
      DataType type, int size, @Nullable Object[] dictionary, Random random) {
    ColumnBuilder values = new ColumnBuilder(type, size);
    int[] ids = random.ints(size, 0, random.nextInt(4) == 0 ? dictionary.length : 5).toArray();
    long scale = random.nextInt(3) == 0 ? 60_000 : 1;
    for (int row = 0; row < size; row++) {
      if (type.equals(DataType.STRING) || ids[row] == dictionary.length - 1) {
        values.set(row, dictionary[ids[row]]);
      } else {
        values.set(
            row,
            type.equals(DataType.FLOAT) ? (Object) (ids[row] / 2.0) : (Object) (ids[row] * scale));
      }
    }
    Column plain = values.build();
    return type.equals(DataType.STRING) && random.nextInt(5) > 0
        ? new ObjectColumn(dictionary, ids, plain.nulls())
        : plain;
  }
}
