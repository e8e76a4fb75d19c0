package io.sluice.core.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateTest {
  private static final List<Object> ASCENDING =
      Arrays.asList(
          null,
          false,
          true,
          Double.NEGATIVE_INFINITY,
          Long.MIN_VALUE,
          0L,
          new BigDecimal("0.1"),
          0.1,
          1L,
          0x1p53,
          (1L << 53) + 1,
          Long.MAX_VALUE,
          0x1p63,
          Double.NaN,
          "",
          "a",
          "\uffff",
          "\ud83d",
          "😀",
          Bytes.wrap(new byte[] {1}),
          Bytes.wrap(new byte[] {-1}),
          List.of(),
          Arrays.asList(1L, null),
          List.of(1L, "a"),
          Map.of("a", 1L),
          Map.of("a", List.of(2.5)));

  @Test
  void valuesHaveATotalOrder() {
    for (int i = 0; i < ASCENDING.size(); i++) {
      for (int j = 0; j < ASCENDING.size(); j++) {
        assertThat(Integer.signum(Values.compare(ASCENDING.get(i), ASCENDING.get(j))))
            .as("%s against %s", ASCENDING.get(i), ASCENDING.get(j))
            .isEqualTo(Integer.compare(i, j));
      }
    }
  }

  @Test
  void equalValuesAreOneKey() {
    KeyTable keys = new KeyTable(List.of(new Field("k", DataType.ANY)));
    assertThat(
            Stream.of(
                    1L,
                    1.0,
                    0.0,
                    -0.0,
                    0L,
                    Double.NaN,
                    Double.NaN,
                    Map.of("a", List.of(1L)),
                    Map.of("a", List.of(1.0)),
                    "1")
                .map(value -> keys.add(List.of(value))))
        .containsExactly(0, 0, 1, 1, 1, 2, 2, 3, 3, 4);
  }

  @Test
  void valuesSurviveTheirEncoding() {
    StateWriter state = new StateWriter();
    state.writeValue(ASCENDING);
    assertThat(new StateReader(state.toBytes()).readValue()).isEqualTo(ASCENDING);
  }

  @Test
  void typesSurviveTheirEncoding() {
    DataType type =
        DataType.struct(
            List.of(
                new Field("a, b", DataType.array(DataType.decimal(8, 2))),
                new Field("c", DataType.ANY)));
    StateWriter state = new StateWriter();
    state.writeType(type);
    assertThat(new StateReader(state.toBytes()).readType()).isEqualTo(type);
  }

  @Test
  void stateOfAnotherVersionIsRefused() {
    assertThatThrownBy(() -> new StateReader(new byte[] {99})).hasMessageContaining("version 99");
  }

  @Test
  void keysSpreadOverAllShards() {
    KeyTable keys = new KeyTable(List.of(new Field("k", DataType.STRING)));
    IntStream.range(0, 100 * Operator.SHARDS).forEach(i -> keys.add(List.of("device-" + i)));
    assertThat(IntStream.range(0, Operator.SHARDS).map(shard -> keys.slotsInShard(shard).length))
        .allMatch(size -> size > 50 && size < 150);
  }

  @Test
  void textsThatDifferInOneCharacterOrInLengthAreDifferentKeys() {
    List<Field> fields = List.of(new Field("k", DataType.STRING));
    Set<String> distinct = new LinkedHashSet<>();
    for (int length = 0; length <= 18; length++) {
      for (String filler : List.of("\0", "a", "\u00ff")) {
        distinct.add(filler.repeat(length));
        for (int place = 0; place < length; place++) {
          for (char other : new char[] {0, 'b', 0xe1, 0x161, 0x6100}) {
            distinct.add(filler.repeat(place) + other + filler.repeat(length - place - 1));
          }
        }
      }
    }
    Column[] texts = Rows.of(fields, distinct.stream().map(List::of).toList()).columnArray();
    KeyTable keys = KeyTable.compact(fields);
    KeyTable copy = new KeyTable(fields);
    int[] slots = new int[distinct.size()];

    keys.addAll(texts, 0, slots.length, slots);

    assertThat(slots).isEqualTo(RowArrays.range(0, slots.length));
    for (int row = 0; row < slots.length; row++) {
      assertThat(keys.find(texts, row)).isEqualTo(row);
      assertThat(keys.shard(row)).isEqualTo(Keys.shard(texts, row));
      assertThat(copy.add(keys, row)).isEqualTo(row);
      assertThat(copy.find(texts, row)).isEqualTo(row);
      assertThat(keys.box(row))
          .isEqualTo(copy.box(row))
          .containsExactly(texts[0].box(row, DataType.STRING));
    }
  }

  @Test
  void nullIsNoNumber() {
    KeyTable keys = new KeyTable(List.of(new Field("k", DataType.BIGINT)));
    assertThat(
            Stream.of(0L, null, Long.MIN_VALUE, null, 0L)
                .map(value -> keys.add(Collections.singletonList(value))))
        .containsExactly(0, 1, 2, 1, 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aKeyTableAgreesWithAMap(int seed) {
    Random random = new Random(seed);
    List<Field> fields = List.of(new Field("k", DataType.STRING));
    KeyTable keys = new KeyTable(fields);
    Map<String, Integer> slots = new HashMap<>();
    int[] added = new int[1];
    for (int i = 0; i < 20_000; i++) {
      // "Aa" and "BB" have the same hash, where a key is too long to be packed.
      String key =
          (random.nextBoolean() ? "Aa" : "BB")
              + random.nextInt(200)
              + "-".repeat(16 * random.nextInt(2));
      Column[] column = Rows.of(fields, List.of(List.of(key))).columnArray();
      assertThat(keys.find(column, 0)).isEqualTo(slots.getOrDefault(key, SlotPool.NONE));
      if (slots.containsKey(key) && random.nextBoolean()) {
        keys.remove(slots.remove(key));
      } else {
        keys.addAll(column, 0, 1, added);
        assertThat(keys.box(slots.computeIfAbsent(key, unused -> added[0]))).containsExactly(key);
      }
    }
    slots.values().forEach(keys::remove);
    assertThat(keys.bytes()).isZero();
  }

  @Test
  void dueSlotsComeInOrderOfTimeWhateverTheOrderOfAdding() {
    Random random = new Random(3);
    DueSlots timers = new DueSlots();
    List<Long> times = new ArrayList<>();
    PriorityQueue<Long> expected = new PriorityQueue<>();
    for (int step = 0; step < 20_000; step++) {
      if (expected.isEmpty() || random.nextInt(20) < (step / 1000 % 2 == 0 ? 13 : 7)) {
        long time = step - (random.nextInt(4) == 0 ? random.nextInt(50) : 0L);
        timers.add(time, times.size());
        times.add(time);
        expected.add(time);
      } else {
        assertThat(timers.earliest()).isEqualTo(expected.peek());
        assertThat(times.get(timers.peek())).isEqualTo(expected.poll());
        assertThat(timers.peek()).isEqualTo(timers.poll());
      }
    }
  }
}
