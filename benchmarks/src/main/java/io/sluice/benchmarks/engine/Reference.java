package io.sluice.benchmarks.engine;

import io.sluice.benchmarks.harness.Checksum;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** A workload in plain Java, whose rows every engine must give. */
abstract class Reference implements Contender {
  final Checksum rows = new Checksum();

  static Reference of(Workload workload, int stretch) {
    return switch (workload) {
      case FILTER -> new Filter();
      case TUMBLE -> new Windows(10_000L * stretch, 10_000L * stretch);
      case HOP -> new Windows(5_000, 60_000L * stretch);
      case LENGTH -> new Length(1_000 * stretch);
      case TIME -> new Time(10_000L * stretch);
      case PATTERN -> new Rising();
      case JOIN -> new Join(1_000L * stretch);
      case FOLLOWED_BY -> new Cooling(1_000L * stretch, true);
      case ABSENCE -> new Cooling(1_000L * stretch, false);
    };
  }

  abstract void take(String device, long ts, double temp, long amount);

  void end() {}

  @Override
  public Checksum process(Iterator<EventBlock> blocks) {
    while (blocks.hasNext()) {
      EventBlock events = blocks.next();
      for (int index = 0; index < events.count; index++) {
        take(events.device[index], events.ts[index], events.temp[index], events.amount[index]);
      }
    }
    end();
    return rows;
  }

  private record Event(long ts, double temp, long amount) {}

  private static final class Filter extends Reference {
    @Override
    void take(String device, long ts, double temp, long amount) {
      if (temp >= 90) {
        rows.add(device).add(ts).add(temp * 1.8 + 32).endRow();
      }
    }
  }

  /** Keeps, for each device, a ring with the totals of each slide of the window. */
  private static final class Windows extends Reference {
    private static final class Panes {
      final long[] count;
      final double[] sum;
      final double[] max;

      Panes(int panes) {
        count = new long[panes];
        sum = new double[panes];
        max = new double[panes];
      }
    }

    private final long slide;
    private final int panes;
    private final Map<String, Panes> devices = new HashMap<>();
    private long windowEnd;
    private int pane;

    Windows(long slide, long size) {
      this.slide = slide;
      this.panes = (int) (size / slide);
      this.windowEnd = EventGenerator.START + slide;
    }

    @Override
    void take(String device, long ts, double temp, long amount) {
      while (ts >= windowEnd) {
        closeWindow();
      }
      Panes totals = devices.computeIfAbsent(device, unused -> new Panes(panes));
      totals.count[pane]++;
      totals.sum[pane] += temp;
      totals.max[pane] = Math.max(totals.max[pane], temp);
    }

    @Override
    void end() {
      for (int window = 0; window < panes; window++) {
        closeWindow();
      }
    }

    private void closeWindow() {
      pane = (pane + 1) % panes;
      devices.forEach(
          (device, totals) -> {
            long count = 0;
            double sum = 0;
            double max = 0;
            for (int index = 0; index < panes; index++) {
              count += totals.count[index];
              sum += totals.sum[index];
              max = Math.max(max, totals.max[index]);
            }
            if (count > 0) {
              rows.add(windowEnd - panes * slide)
                  .add(device)
                  .add(count)
                  .add(sum / count)
                  .add(max)
                  .endRow();
            }
            totals.count[pane] = 0;
            totals.sum[pane] = 0;
            totals.max[pane] = 0;
          });
      windowEnd += slide;
    }
  }

  private static final class Length extends Reference {
    private final long[] ring;
    private int oldest;
    private long sum;

    Length(int length) {
      ring = new long[length];
    }

    @Override
    void take(String device, long ts, double temp, long amount) {
      sum += amount - ring[oldest];
      ring[oldest] = amount;
      oldest = (oldest + 1) % ring.length;
      rows.add(sum).endRow();
    }
  }

  private static final class Time extends Reference {
    private static final class Window {
      final Deque<Event> events = new ArrayDeque<>();
      double sum;
    }

    private final long millis;
    private final Map<String, Window> devices = new HashMap<>();

    Time(long millis) {
      this.millis = millis;
    }

    @Override
    void take(String device, long ts, double temp, long amount) {
      Window window = devices.computeIfAbsent(device, unused -> new Window());
      window.events.add(new Event(ts, temp, amount));
      window.sum += temp;
      while (window.events.getFirst().ts <= ts - millis) {
        window.sum -= window.events.removeFirst().temp;
      }
      rows.add(device).add(ts).add(window.sum / window.events.size()).endRow();
    }
  }

  private static final class Rising extends Reference {
    private static final class Run {
      int length;
      double first;
      double last;
    }

    private final Map<String, Run> devices = new HashMap<>();

    @Override
    void take(String device, long ts, double temp, long amount) {
      Run run = devices.computeIfAbsent(device, unused -> new Run());
      if (run.length == 0 || temp <= run.last) {
        run.length = 0;
        run.first = temp;
      }
      run.last = temp;
      if (++run.length == 3) {
        rows.add(device).add(run.first).add(temp).endRow();
        run.length = 0;
      }
    }
  }

  private static final class Join extends Reference {
    private final long millis;
    private final Map<String, Deque<Event>> devices = new HashMap<>();

    Join(long millis) {
      this.millis = millis;
    }

    @Override
    void take(String device, long ts, double temp, long amount) {
      Deque<Event> recent = devices.computeIfAbsent(device, unused -> new ArrayDeque<>());
      while (!recent.isEmpty() && recent.getFirst().ts < ts - millis) {
        recent.removeFirst();
      }
      for (Event other : recent) {
        if (amount % 2 > other.amount % 2) {
          rows.add(device).add(amount).add(other.amount).endRow();
        } else if (amount % 2 < other.amount % 2) {
          rows.add(device).add(other.amount).add(amount).endRow();
        }
      }
      recent.add(new Event(ts, temp, amount));
    }
  }

  /** Gives either the hot events that a cool one of their device follows in time, or the others. */
  private static final class Cooling extends Reference {
    private final long millis;
    private final boolean givesPairs;
    private final Map<String, List<Event>> hot = new HashMap<>();

    Cooling(long millis, boolean givesPairs) {
      this.millis = millis;
      this.givesPairs = givesPairs;
    }

    @Override
    void take(String device, long ts, double temp, long amount) {
      List<Event> waiting = hot.computeIfAbsent(device, unused -> new ArrayList<>());
      if (temp >= 50) {
        waiting.add(new Event(ts, temp, amount));
        return;
      }
      for (Event event : waiting) {
        if (ts >= event.ts + millis) {
          giveUnanswered(device, event);
        } else if (givesPairs) {
          rows.add(device).add(event.amount).add(amount).endRow();
        }
      }
      waiting.clear();
    }

    @Override
    void end() {
      hot.forEach((device, waiting) -> waiting.forEach(event -> giveUnanswered(device, event)));
    }

    private void giveUnanswered(String device, Event event) {
      if (!givesPairs) {
        rows.add(device).add(event.ts).add(event.temp).endRow();
      }
    }
  }
}
