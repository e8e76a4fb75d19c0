package io.sluice.benchmarks.json;

import com.google.common.collect.AbstractIterator;
import io.sluice.benchmarks.engine.EventBlock;
import io.sluice.benchmarks.engine.EventGenerator;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The generator's events as JSON messages, in blocks as small as those that a network brings. */
public final class Messages implements Supplier<List<byte[]>> {
  public static final int BLOCK_SIZE = 1_000;

  /** So many sets of unread fields take turns: too many for a processor to learn them. */
  private static final int FILLINGS = 2_000;

  private static final List<String> STATES = List.of("running", "idle", "starting", "stopped");

  /** The unread text before, between and after the device, the temperature and the time. */
  private record Filling(String first, String second, String third, String last) {}

  private final SplittableRandom random = new SplittableRandom(2);
  private final EventGenerator generator = new EventGenerator();
  private final List<Filling> fillings;
  private final Map<Double, String> numerals = new HashMap<>();
  private final StringBuilder text = new StringBuilder();
  private EventBlock events = generator.get();
  private int index;
  private long made;

  private Messages(Function<SplittableRandom, Filling> filling) {
    fillings = Stream.generate(() -> filling.apply(random)).limit(FILLINGS).toList();
  }

  /** About 100 bytes, in six fields. */
  public static Messages narrow() {
    return new Messages(
        random ->
            new Filling(
                "",
                "",
                "",
                ",\"amount\":"
                    + random.nextInt(1_000)
                    + ",\"state\":\""
                    + state(random)
                    + "\",\"site\":\"plant-"
                    + random.nextInt(100)
                    + "\""));
  }

  /** About 2 KB: 59 fields of all kinds, with 99 numbers, strings and booleans in them. */
  static Messages wide() {
    return new Messages(
        random ->
            new Filling(
                parts(random, "motor") + ",",
                parts(random, "compressor", "valve", "radiator") + ",",
                parts(random, "boiler", "filter", "battery") + ",",
                "," + parts(random, "gearbox")));
  }

  @Override
  public List<byte[]> get() {
    if (index == events.count) {
      events = generator.get();
      index = 0;
    }
    List<byte[]> block = new ArrayList<>(BLOCK_SIZE);
    for (; block.size() < BLOCK_SIZE; index++) {
      Filling filling = fillings.get(random.nextInt(FILLINGS));
      text.setLength(0);
      text.append('{').append(filling.first).append("\"device\":\"").append(events.device[index]);
      text.append("\",")
          .append(filling.second)
          .append("\"temp\":")
          .append(numerals.computeIfAbsent(events.temp[index], String::valueOf));
      text.append(',').append(filling.third).append("\"ts\":").append(events.ts[index]);
      block.add(text.append(filling.last).append('}').toString().getBytes(StandardCharsets.UTF_8));
    }
    made += BLOCK_SIZE;
    return block;
  }

  long made() {
    return made;
  }

  /** Goes on to the end of one of the generator's own blocks, which the reference takes whole. */
  Iterator<List<byte[]>> rest() {
    return new AbstractIterator<>() {
      @Override
      protected @Nullable List<byte[]> computeNext() {
        return index < events.count ? get() : endOfData();
      }
    };
  }

  private static String parts(SplittableRandom random, String... names) {
    return Stream.of(names).map(name -> part(random, name)).collect(Collectors.joining(","));
  }

  private static String part(SplittableRandom random, String name) {
    return String.format(
        Locale.ROOT,
        """
        "%1$s_serial":"%2$s","%1$s_state":"%3$s","%1$s_hours":%4$d,"%1$s_load":%5$s,\
        "%1$s_alarm":%6$b,"%1$s_limits":{"low":%7$d,"high":%8$d,"unit":"percent"},\
        "%1$s_samples":[%9$s]\
        """,
        name,
        new UUID(random.nextLong(), random.nextLong()),
        state(random),
        random.nextInt(100_000),
        random.nextInt(10_000) / 100.0,
        random.nextBoolean(),
        random.nextInt(100),
        random.nextInt(1_000),
        random
            .ints(4, 0, 10_000)
            .mapToObj(tenths -> String.valueOf(tenths / 10.0))
            .collect(Collectors.joining(",")));
  }

  private static String state(SplittableRandom random) {
    return STATES.get(random.nextInt(STATES.size()));
  }
}
