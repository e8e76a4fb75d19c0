package io.sluice.storage.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.ImmutableIntArray;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.Values;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.storage.disk.MemoryDisk;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SegmentTest {
  private static final Bytes NO_LABEL = Bytes.wrap(new byte[0]);

  private record Generator(DataType type, BiFunction<Random, Integer, Object> value) {}

  private static final List<Generator> GENERATORS =
      List.of(
          new Generator(DataType.BOOLEAN, (random, row) -> random.nextBoolean()),
          new Generator(DataType.BIGINT, (random, row) -> random.nextLong()),
          new Generator(DataType.BIGINT, (random, row) -> random.nextLong() >> random.nextInt(64)),
          new Generator(DataType.BIGINT, (random, row) -> random.nextLong(1L << 59)),
          new Generator(DataType.BIGINT, (random, row) -> 1_000_003L * random.nextInt(7)),
          new Generator(DataType.DATETIME, (random, row) -> 1000L * row + random.nextInt(50)),
          new Generator(DataType.DATE, (random, row) -> (long) row / 100),
          new Generator(DataType.FLOAT, (random, row) -> random.nextGaussian()),
          new Generator(DataType.FLOAT, (random, row) -> random.nextInt(-300, 300) / 10.0),
          new Generator(DataType.FLOAT, (random, row) -> random.nextInt() / 1000.0),
          new Generator(
              DataType.FLOAT, (random, row) -> pick(random, 0.0, -0.0, Double.NaN, 1e300, 0.5)),
          new Generator(
              DataType.decimal(12, 2), (random, row) -> BigDecimal.valueOf(random.nextInt(), 2)),
          new Generator(
              DataType.decimal(38, 2), (random, row) -> BigDecimal.valueOf(random.nextLong(), 2)),
          new Generator(DataType.STRING, (random, row) -> "device-" + row % 300),
          new Generator(DataType.STRING, (random, row) -> "é😀" + random.nextLong()),
          new Generator(DataType.STRING, (random, row) -> pick(random, "", "\ud800", "?")),
          new Generator(DataType.BYTEA, (random, row) -> Bytes.wrap(new byte[random.nextInt(4)])),
          new Generator(
              DataType.array(DataType.BIGINT), (random, row) -> List.of(random.nextLong(5), 1L)),
          new Generator(DataType.ANY, (random, row) -> (long) row),
          new Generator(DataType.ANY, (random, row) -> random.nextBoolean()),
          new Generator(DataType.ANY, (random, row) -> pick(random, (long) row, row + 0.25)),
          new Generator(DataType.ANY, (random, row) -> pick(random, 20L, 20.0, 21.5)),
          new Generator(
              DataType.ANY, (random, row) -> pick(random, 1L, "1", true, Map.of("a", 1.5))));

  private final MemoryDisk disk = new MemoryDisk();
  private final SegmentStore store = new SegmentStore(disk);

  @Test
  void everyValueComesBackAndAFilterLeavesOutOnlyRowsThatFailIt() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      Generator generator = GENERATORS.get(round % GENERATORS.size());
      int size = 1 + random.nextInt(random.nextBoolean() ? 20 : 5000);
      double nullShare = (Double) pick(random, 0.0, 0.0, 0.3, 0.999);
      List<Object> values = new ArrayList<>();
      for (int row = 0; row < size; row++) {
        values.add(random.nextDouble() < nullShare ? null : generator.value.apply(random, row));
      }
      Segment segment = write(generator.type, values, 1 + random.nextInt(1500));
      int from = random.nextInt(size);
      int to = from + 1 + random.nextInt(size - from);
      Split split = scan(segment).split(from, to);
      assertThat(read(split, ScanFilter.NONE, generator.type)).isEqualTo(values.subList(from, to));
      assertThat(box(new Rows(to - from, List.of(segment.read(0, from, to))), generator.type))
          .isEqualTo(values.subList(from, to));

      Object some = generator.value.apply(random, random.nextInt(size));
      Object other = generator.value.apply(random, random.nextInt(size));
      if (some.getClass() == other.getClass() && !(some instanceof List || some instanceof Map)) {
        for (ColumnTest test :
            List.of(
                ColumnTest.between(0, some, null),
                ColumnTest.between(0, some, other),
                ColumnTest.among(0, List.of(some)),
                ColumnTest.among(0, List.of(some, other)))) {
          assertThat(read(split, ScanFilter.NONE.and(test), generator.type))
              .filteredOn(test::mayPass)
              .isEqualTo(values.subList(from, to).stream().filter(test::mayPass).toList());
        }
      }
      List<Object> present = values.stream().filter(Objects::nonNull).toList();
      segment
          .statistics(0)
          .ifPresent(
              known -> {
                assertThat(known.nulls()).isEqualTo(size - present.size());
                assertThat(
                        Values.compare(
                            known.min(), present.stream().min(Values.ORDER).orElse(null)))
                    .isZero();
                assertThat(
                        Values.compare(
                            known.max(), present.stream().max(Values.ORDER).orElse(null)))
                    .isZero();
              });
      segment.close();
    }
    assertThat(disk.list("segments")).isEmpty();
  }

  @Test
  void aFilterSkipsPagesAndSegments() {
    List<Object> values = LongStream.range(0, 1000).<Object>mapToObj(n -> 2 * n).toList();
    SegmentScan scan = scan(write(DataType.BIGINT, values, 100));
    assertThat(scan.split(0, 1000).parts(ScanFilter.NONE.and(ColumnTest.between(0, 390L, 410L))))
        .hasValueSatisfying(pages -> assertThat(pages).hasSize(2));
    assertThat(scan.mayPass(ScanFilter.NONE.and(ColumnTest.between(0, 2000.5, null)))).isFalse();
  }

  @Test
  void aChangedByteGivesAnErrorOrTheSameRows() throws IOException {
    List<Object> values = IntStream.range(0, 300).<Object>mapToObj(n -> "k" + n % 17).toList();
    Segment segment = write(DataType.STRING, values, 100);
    String name = segment.file().name();
    int errors = 0;
    for (int position = 0; position < segment.fileBytes(); position++) {
      byte[] old = new byte[1];
      disk.read(name, position, old, 1);
      disk.write(name, position, new byte[] {(byte) (old[0] ^ 0x10)});
      SegmentStore fresh = new SegmentStore(disk);
      Segment loaded = fresh.load(fresh.recover(Set.of(name)).get(name), segment.summary());
      try {
        assertThat(read(scan(loaded).split(0, 300), ScanFilter.NONE, DataType.STRING))
            .isEqualTo(values);
      } catch (SluiceException e) {
        assertThat(e).hasMessageContainingAll(name, "damaged");
        errors++;
      }
      disk.write(name, position, old);
    }
    assertThat(errors).isGreaterThan(100);
    disk.delete(name);
    assertThatThrownBy(() -> segment.read(0, 0, 1)).hasMessageContaining("cannot be read");
  }

  private Segment write(DataType type, List<Object> values, int pageRows) {
    List<Field> fields = List.of(new Field("value", type));
    Rows rows = Rows.of(fields, values.stream().map(Collections::singletonList).toList());
    return store.write("test", new SegmentContent(fields, rows, pageRows, NO_LABEL, List.of()));
  }

  private static SegmentScan scan(Segment segment) {
    return new SegmentScan(
        segment,
        List.of(segment.fields().get(0).type()),
        ImmutableIntArray.of(0),
        SegmentScan.ABSENT);
  }

  private static List<Object> read(Split split, ScanFilter filter, DataType type) {
    List<Object> values = new ArrayList<>();
    split.read(filter, true).forEachRemaining(batch -> values.addAll(box(batch.rows(), type)));
    return values;
  }

  private static List<Object> box(Rows rows, DataType type) {
    return IntStream.range(0, rows.size()).mapToObj(row -> rows.column(0).box(row, type)).toList();
  }

  private static Object pick(Random random, Object... values) {
    return values[random.nextInt(values.length)];
  }
}
