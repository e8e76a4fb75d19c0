package io.sluice.core.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WindowSeriesTest {
  private static final long SIZE = 10;
  private static final int WINDOWS = 25;
  private static final List<Field> INPUT =
      WindowOutput.withBounds(
          List.of(
              new Field("key", DataType.STRING),
              new Field("count", DataType.BIGINT),
              new Field("mean", DataType.BYTEA),
              new Field("rise", DataType.BYTEA)));

  @Test
  void givesWhatStepsOfOneMillisecondGive() {
    for (int seed = 0; seed < 18; seed++) {
      Random random = new Random(seed);
      Fill fill = List.of(Fill.NONE, Fill.CONSTANT, Fill.PREVIOUS).get(seed % 3);
      long ttl = seed % 2 == 0 ? StateTtl.FOREVER : 1 + random.nextInt(40);
      List<Step> script = new ArrayList<>();
      List<Event> expected = new ArrayList<>();
      Map<String, NaiveKey> known = new HashMap<>();
      for (long start = 0; start < WINDOWS * SIZE; start += SIZE) {
        long from = start;
        known.values().removeIf(key -> from - key.lastEnd >= ttl);
        for (String key : List.of("a", "b", "c")) {
          List<Long> times =
              LongStream.range(start, start + SIZE)
                  .filter(time -> random.nextInt(20) == 0)
                  .boxed()
                  .toList();
          List<Double> values = times.stream().map(time -> (double) random.nextInt(9)).toList();
          if (!times.isEmpty()) {
            script.add(input(start, key, values, times));
            expected.add(known.computeIfAbsent(key, NaiveKey::new).window(start, times, values));
          } else if (known.containsKey(key) && fill != Fill.NONE) {
            expected.add(
                fill == Fill.CONSTANT
                    ? row(start, key, 7L, null, 1.5)
                    : known.get(key).window(start, times, values));
          }
        }
        if (random.nextBoolean()) {
          script.add(new Step.Advance(start + SIZE + random.nextInt(3)));
        }
      }
      script.add(new Step.Advance(WINDOWS * SIZE + 3));
      assertThat(
              Harness.canonical(
                  harness(fill, ttl).run(script).events().stream()
                      .map(event -> event.continuing(false))
                      .toList()))
          .as("seed %d", seed)
          .isEqualTo(Harness.canonical(expected));
    }
  }

  @Test
  void limitsTheRowsOfAJumpAndGoesOnAfterIt() {
    long later = 1_000_000_000_000L;
    Recorder result =
        harness(Fill.PREVIOUS, StateTtl.FOREVER)
            .run(
                List.of(
                    input(0, "a", List.of(2.0), List.of(0L)),
                    new Step.Advance(later),
                    input(later, "a", List.of(5.0), List.of(later)),
                    new Step.Advance(later + SIZE)));
    assertThat(result.rows())
        .hasSize((int) Recorder.MAX_WINDOWS + 2)
        .endsWith(List.of("a", 1L, 5.0, 3.0, later, later + SIZE));
    assertThat(result.errors()).singleElement().asString().contains("--max-windows-per-event");
  }

  @ParameterizedTest
  @EnumSource(SeriesFunction.class)
  void sumsUpTheSameInAnyOrderOfArrivalAndOfMerging(SeriesFunction function) {
    Random random = new Random(function.name().hashCode());
    List<Supplier<Number>> kinds =
        List.of(
            () -> random.nextGaussian() * Math.pow(10, random.nextInt(40) - 20),
            () -> random.nextLong() >> random.nextInt(64),
            () -> new BigDecimal(new BigInteger(120, random), 3).subtract(new BigDecimal("6e32")));
    Window.Fixed window = new Window.Hop(1000, 4000, 0, ZoneOffset.UTC);
    SeriesAggregate keeping = new SeriesAggregate(function, window, true);
    for (Supplier<Number> kind : kinds) {
      List<Sample> samples = new ArrayList<>();
      SeriesValues whole = keeping.start(List.of());
      for (int part = 0; part < 4; part++) {
        SeriesValues values = keeping.start(List.of());
        for (int index = 0; index < 700; index++) {
          long time = random.nextInt(4) == 0 ? random.nextInt(4000) : 1000 * part + index;
          samples.add(new Sample(time, kind.get()));
          values.add(samples.get(samples.size() - 1));
          values = random.nextInt(300) == 0 ? keeping.fromBytes(keeping.toBytes(values)) : values;
        }
        whole.addAll(values);
      }
      samples.sort(Comparator.comparingLong(Sample::time));
      assertThat(keeping.result(whole)).isEqualTo(inOrder(function, window, samples));
    }
  }

  @Test
  void keepsAFewBytesOfAValueAndNoneWhereNothingIsLate() {
    Random random = new Random(1);
    for (boolean late : List.of(true, false)) {
      SeriesValues values =
          new SeriesValues(
              new SeriesAggregate(
                  SeriesFunction.TIME_WEIGHTED_AVG, new Window.Tumble(1 << 30, 0), late));
      for (long time = 0; time < 100_000; time++) {
        values.add(new Sample(9 * time, 20 + random.nextDouble()));
      }
      assertThat(values.bytes()).isLessThan(late ? 13 * 100_000 : 10_000);
    }
  }

  private static Object inOrder(
      SeriesFunction function, Window.Fixed window, List<Sample> samples) {
    SeriesAggregate aggregate = new SeriesAggregate(function, window, false);
    SeriesValues values = aggregate.start(List.of());
    samples.forEach(values::add);
    return aggregate.result(values);
  }

  private static Event input(long start, String key, List<Double> values, List<Long> times) {
    List<Sample> samples =
        IntStream.range(0, times.size())
            .mapToObj(index -> new Sample(times.get(index), values.get(index)))
            .toList();
    Window.Fixed window = new Window.Tumble(SIZE, 0);
    return row(
        start,
        key,
        (long) times.size(),
        inOrder(SeriesFunction.TIME_WEIGHTED_AVG, window, samples),
        inOrder(SeriesFunction.COUNTER_INCREASE, window, samples));
  }

  private static Event row(long start, Object... values) {
    return Event.point(start + SIZE - 1, values).with(List.of(start, start + SIZE));
  }

  private static Harness harness(Fill fill, long ttl) {
    WindowSeriesSpec spec =
        new WindowSeriesSpec(
            new Window.Tumble(SIZE, 0),
            INPUT,
            1,
            List.of(
                new WindowSeriesSpec.Value(INPUT.get(1), 1, null, 7L),
                new WindowSeriesSpec.Value(
                    new Field("mean", DataType.FLOAT), 2, SeriesFunction.TIME_WEIGHTED_AVG, null),
                new WindowSeriesSpec.Value(
                    new Field("rise", DataType.FLOAT), 3, SeriesFunction.COUNTER_INCREASE, 1.5)),
            fill,
            ttl,
            Long.MAX_VALUE);
    return new Harness(spec, INPUT, spec.outputFields());
  }

  private static final class NaiveKey {
    private final String key;
    private Double held;
    private long count;
    private long lastEnd;

    NaiveKey(String key) {
      this.key = key;
    }

    Event window(long start, List<Long> times, List<Double> values) {
      List<Double> steps = new ArrayList<>();
      double rise = 0;
      for (long time = start; time < start + SIZE; time++) {
        if (times.contains(time)) {
          double value = values.get(times.indexOf(time));
          rise += held == null ? 0 : value < held ? value : value - held;
          held = value;
          count = times.size();
          lastEnd = start + SIZE;
        }
        if (held != null) {
          steps.add(held);
        }
      }
      return row(
          start,
          key,
          count,
          steps.stream().mapToDouble(step -> step).average().orElseThrow(),
          rise);
    }
  }
}
