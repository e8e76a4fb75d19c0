package io.sluice.core.harness;

import io.sluice.core.batch.Batch;
import io.sluice.core.harness.Step.Advance;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** Seeded input, with ties, gaps, disorder, NULLs and awkward numbers. */
public final class Scripts {
  public static final int KEY = 0;
  public static final int PART = 1;
  public static final int WHOLE = 2;
  public static final int REAL = 3;
  public static final int MONEY = 4;
  public static final int LOOSE = 5;
  public static final int VISIBLE = 6;

  public static final List<Field> FIELDS =
      List.of(
          new Field("key", DataType.STRING),
          new Field("part", DataType.BIGINT),
          new Field("whole", DataType.BIGINT),
          new Field("real", DataType.FLOAT),
          new Field("money", DataType.decimal(10, 2)),
          new Field("loose", DataType.ANY),
          new Field("visible", DataType.BOOLEAN));

  private static final double[] AWKWARD = {
    Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 1e300, -1e300, 1e18, 1e-300, 0
  };

  private Scripts() {}

  public static List<Object> values(Random random) {
    return Arrays.asList(
        orNull(random, "k" + random.nextInt(4)),
        orNull(random, (long) random.nextInt(3)),
        orNull(random, random.nextInt(12) - 4L),
        orNull(
            random,
            random.nextInt(15) == 0
                ? AWKWARD[random.nextInt(AWKWARD.length)]
                : random.nextGaussian()),
        orNull(random, BigDecimal.valueOf(random.nextInt(2000) - 500, 2)),
        orNull(
            random,
            random.nextBoolean()
                ? (Object) (long) random.nextInt(5)
                : (Object) (random.nextInt(5) + 0.5)),
        orNull(random, random.nextInt(4) > 0));
  }

  private static Object orNull(Random random, Object value) {
    return random.nextInt(8) == 0 ? null : value;
  }

  /** Events that only enter, none before the CTI. Some edges stay open. */
  public static List<Step> events(Random random, EventModel model, int count) {
    List<Step> script = new ArrayList<>();
    Map<Long, Event> open = new LinkedHashMap<>();
    int disorder = random.nextInt(3) * 7;
    long cti = random.nextInt(100) - 120L;
    for (long arrival = 0; arrival < count; arrival++) {
      Event event = Event.of(cti + random.nextInt(disorder + 1), values(random));
      if (model == EventModel.INTERVAL) {
        event = event.endingAt(event.start() + 1 + random.nextInt(30));
      } else if (model == EventModel.EDGE && random.nextInt(6) < open.size()) {
        long closed = List.copyOf(open.keySet()).get(random.nextInt(open.size()));
        Event start = open.remove(closed);
        event = start.at(Math.max(start.start(), event.start())).closing(closed);
      } else if (model == EventModel.EDGE) {
        event = event.endingAt(Batch.OPEN);
        open.put(arrival, event);
      }
      script.add(event);
      if (random.nextInt(3) > 0) {
        cti += random.nextInt(20) == 0 ? random.nextInt(60) : random.nextInt(4);
        script.add(new Advance(cti));
      }
    }
    return script;
  }

  /** As {@link #events}, with jitter, one key whose clock is slow, and uploads of old events. */
  public static List<Step> lateEvents(Random random, EventModel model, int count) {
    List<Step> script = new ArrayList<>(events(random, model, count));
    int skew = random.nextInt(30);
    for (int index = 0; index < script.size(); index++) {
      if (script.get(index) instanceof Event event && event.closes() == Batch.NO_ARRIVAL) {
        int lag =
            ("k0".equals(event.get(KEY)) ? skew : 0)
                + (random.nextInt(3) == 0 ? random.nextInt(6) : 0)
                + (random.nextInt(15) == 0 ? random.nextInt(80) : 0);
        script.set(
            index,
            event
                .at(event.start() - lag)
                .endingAt(event.end() == Batch.OPEN ? Batch.OPEN : event.end() - lag));
      }
    }
    return script;
  }

  /** An event, and the CTI that it met. */
  public record Sent(Event event, long cti) {
    public boolean isLate() {
      return event.start() < cti;
    }

    public long due() {
      return Math.max(event.start(), cti);
    }
  }

  /** The events of a script with one input, in order of arrival. */
  public static List<Sent> sent(List<Step> script) {
    List<Sent> sent = new ArrayList<>();
    long cti = Long.MIN_VALUE;
    for (Step step : script) {
      if (step instanceof Event event) {
        sent.add(new Sent(event, cti));
      } else {
        cti = ((Advance) step).cti();
      }
    }
    return sent;
  }

  /** The events in order of time, but for the late ones, which are where they came. */
  public static List<Sent> whenDue(List<Step> script) {
    return sent(script).stream().sorted(Comparator.comparingLong(Sent::due)).toList();
  }

  /** Updates of a changing result: rows enter, and rows that are in it may be removed. */
  public static List<List<Event>> updates(Random random, boolean removals, int count) {
    List<List<Event>> updates = new ArrayList<>();
    List<Event> present = new ArrayList<>();
    for (long time = 0; updates.size() < count; time += random.nextInt(3)) {
      List<Event> update = new ArrayList<>();
      for (int left = 1 + random.nextInt(4); left > 0; left--) {
        if (removals && random.nextInt(20) < present.size()) {
          update.add(present.remove(random.nextInt(present.size())).at(time).asRemoval());
        } else {
          present.add(Event.of(time, values(random)));
          update.add(present.get(present.size() - 1));
        }
      }
      updates.add(update);
    }
    return updates;
  }

  public static List<Step> script(List<List<Event>> updates) {
    List<Step> script = new ArrayList<>();
    for (List<Event> update : updates) {
      for (int i = 0; i < update.size(); i++) {
        script.add(update.get(i).continuing(i > 0));
      }
      script.add(new Advance(update.get(0).start()));
    }
    return script;
  }

  public static List<Event> inArrivalOrder(List<Step> script) {
    return script.stream().filter(Event.class::isInstance).map(Event.class::cast).toList();
  }

  public static List<Event> inTimeOrder(List<Step> script) {
    return inArrivalOrder(script).stream().sorted(Comparator.comparingLong(Event::start)).toList();
  }

  public static long lastCti(List<Step> script) {
    return script.stream()
        .mapToLong(step -> step instanceof Advance advance ? advance.cti() : Long.MIN_VALUE)
        .max()
        .orElseThrow();
  }

  /** The events by their values in some columns, each list in the given order. */
  public static Map<List<Object>, List<Event>> groups(List<Event> events, List<Integer> columns) {
    return events.stream()
        .collect(
            Collectors.groupingBy(
                event -> event.get(columns), LinkedHashMap::new, Collectors.toList()));
  }
}
