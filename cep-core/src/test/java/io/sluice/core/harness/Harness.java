package io.sluice.core.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LateMark;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.harness.Step.Advance;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Stateful;
import io.sluice.core.spi.Field;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/**
 * Runs a script through an operator row by row, in bulk, in random batches, and in random batches
 * with snapshots and restores in between. All must give the same updates. On the way it checks that
 * no row comes before the deadline, and that the deadline is always ahead of the CTI.
 */
public final class Harness {
  private enum Mode {
    ROW_BY_ROW,
    BULK,
    RANDOM,
    RESTORED
  }

  private final OperatorSpec spec;
  private final int ports;
  private final List<Field> input;
  private final List<Field> output;
  private boolean anyOrder;
  private boolean unevenPorts;
  private long residue;
  private final List<BiFunction<OperatorContext, Receiver, Operator>> twins = new ArrayList<>();

  public Harness(OperatorSpec spec, List<Field> input, List<Field> output) {
    this(spec, 1, input, output);
  }

  /** For an operator with several inputs, which all have the same columns. */
  public Harness(OperatorSpec spec, int ports, List<Field> input, List<Field> output) {
    this.ports = ports;
    this.spec = spec;
    this.input = input;
    this.output = output;
    twins.add(spec::create);
  }

  /** Lets each restore choose among the spec's operator and others that run the same logic. */
  public Harness withTwin(BiFunction<OperatorContext, Receiver, Operator> twin) {
    twins.add(twin);
    return this;
  }

  /**
   * For an operator that needs another CTI at each port: its deadline is that of the last to reach
   * its own.
   */
  public Harness withUnevenPorts() {
    unevenPorts = true;
    return this;
  }

  /** Lets the order of the updates differ between the runs. */
  public Harness inAnyOrder() {
    anyOrder = true;
    return this;
  }

  /**
   * For an operator that remembers its idle keys in case of late events, in so many bytes at most.
   */
  public Harness keepingIdleKeys(long bytes) {
    residue = bytes;
    return this;
  }

  /** What the script gives when the input ends after it. */
  public Recorder runToEnd(List<? extends Step> script) {
    return compare(script, true, false);
  }

  /** What the script gives while the input stays open. */
  public Recorder run(List<? extends Step> script) {
    return compare(script, false, false);
  }

  /** As {@link #run}, followed by a jump of the clock, after which no state may be left. */
  public Recorder runUntilEmpty(List<? extends Step> script) {
    List<Step> longer = new ArrayList<>(script);
    for (int port = 0; port < ports; port++) {
      longer.add(new Step.Port(port));
      longer.add(new Advance(1L << 50));
    }
    return compare(longer, false, true);
  }

  /** An update's rows in a fixed order, with doubles rounded, to compare where order is open. */
  public static List<String> canonical(List<Event> update) {
    return update.stream().map(Harness::show).sorted().toList();
  }

  public static String show(Event event) {
    return (event.removal() ? "-" : "+")
        + event.start()
        + event.values().stream()
            .map(
                value ->
                    value instanceof Double real && Double.isFinite(real)
                        ? new BigDecimal(real).round(new MathContext(12)).stripTrailingZeros() + "d"
                        : value)
            .toList();
  }

  private Recorder compare(List<? extends Step> script, boolean ends, boolean empties) {
    Recorder first = null;
    for (Mode mode : Mode.values()) {
      Run run = new Run(mode, script);
      run.play();
      for (int port = 0; ends && port < ports; port++) {
        run.operator.input(port).finish();
      }
      assertThat(run.recorder.finished()).isEqualTo(ends);
      if (empties) {
        assertThat(run.operator.stateBytes()).as("state left, %s", mode).isBetween(0L, residue);
        assertThat(run.operator.deadline()).isEqualTo(Operator.NO_DEADLINE);
      }
      if (first == null) {
        first = run.recorder;
      }
      assertThat(comparable(run.recorder))
          .as("%s of %s", mode, spec.explain())
          .isEqualTo(comparable(first));
      assertThat(run.recorder.marked())
          .as("late rows, %s", mode)
          .containsExactlyInAnyOrderElementsOf(first.marked());
      assertThat(run.recorder.errors()).containsExactlyInAnyOrderElementsOf(first.errors());
    }
    return first;
  }

  private List<List<String>> comparable(Recorder recorder) {
    List<List<String>> updates = recorder.canonicalUpdates();
    return anyOrder
        ? updates.stream().sorted(Comparator.comparing(List::toString)).toList()
        : updates;
  }

  /** Restores each state of one operator in another, with the shards in any order. */
  public static void move(Operator from, Operator to, Random random) {
    List<Integer> shards = new ArrayList<>(IntStream.range(0, Operator.SHARDS).boxed().toList());
    Collections.shuffle(shards, random);
    List<Stateful> saved = from.states();
    List<Stateful> restored = to.states();
    assertThat(restored).hasSameSizeAs(saved);
    for (int state = 0; state < saved.size(); state++) {
      for (int shard : shards) {
        restored.get(state).restore(shard, 1, saved.get(state).snapshot(shard));
      }
    }
  }

  private Lineage describe() {
    List<ColumnLineage> columns =
        input.stream().map(field -> ColumnLineage.of(field.type(), field.name())).toList();
    return spec.describe(Collections.nCopies(ports, new Lineage("s", columns)));
  }

  public static Batch batch(List<Field> fields, List<Event> events) {
    boolean[] removals = new boolean[events.size()];
    boolean[] continuations = new boolean[events.size()];
    for (int row = 0; row < events.size(); row++) {
      removals[row] = events.get(row).removal();
      continuations[row] = events.get(row).continues();
    }
    boolean points = events.stream().allMatch(event -> event.end() == event.start() + 1);
    return new Batch(
            Rows.of(fields, events.stream().map(Event::values).toList()),
            events.stream().mapToLong(Event::start).toArray())
        .withEnds(points ? null : events.stream().mapToLong(Event::end).toArray())
        .withClosedArrivals(events.stream().mapToLong(Event::closes).toArray())
        .withRemovals(removals)
        .withContinuations(continuations);
  }

  private final class Run {
    final Mode mode;
    final List<? extends Step> script;
    final Random random;
    final Recorder recorder = new Recorder(output);
    Operator operator = spec.create(recorder, recorder);
    final long[] ctis = RowArrays.repeat(Long.MIN_VALUE, ports);
    int port;
    long arrivals;
    Advance heldCti;

    Run(Mode mode, List<? extends Step> script) {
      this.mode = mode;
      this.script = script;
      random = new Random(script.size());
    }

    void play() {
      int from = 0;
      while (from < script.size()) {
        if (script.get(from) instanceof Step.Port next) {
          port = next.number();
          from++;
          continue;
        }
        int length =
            switch (mode) {
              case ROW_BY_ROW -> 1;
              case BULK -> Batch.PREFERRED_SIZE;
              case RANDOM -> 1 + random.nextInt(12);
              case RESTORED -> 1 + random.nextInt(1 + script.size() / 3);
            };
        int to = from + 1;
        while (to < Math.min(script.size(), from + length)
            && !(script.get(to) instanceof Step.Port)) {
          to++;
        }
        boolean midUpdate =
            to < script.size() && script.get(to) instanceof Event next && next.continues();
        send(script.subList(from, to), midUpdate);
        if (mode == Mode.RESTORED && !midUpdate && (ports == 1 || random.nextInt(8) == 0)) {
          restore();
        }
        from = to;
      }
    }

    /** A batch carries only its last CTI, and none in the middle of an update. */
    void send(List<? extends Step> steps, boolean midUpdate) {
      List<Event> events = new ArrayList<>();
      List<LateMark> marks = new ArrayList<>();
      for (Step step : steps) {
        if (step instanceof Event event) {
          long cti = heldCti == null ? ctis[port] : heldCti.cti();
          events.add(event);
          marks.add(event.start() < cti ? new LateMark(cti) : null);
        } else {
          heldCti = (Advance) step;
        }
      }
      if (!events.isEmpty()) {
        operator
            .input(port)
            .accept(
                batch(input, events)
                    .withLate(
                        marks.stream().allMatch(Objects::isNull)
                            ? null
                            : marks.toArray(LateMark[]::new))
                    .withArrivalsFrom(arrivals)
                    .withEndsMidUpdate(midUpdate));
        arrivals += events.size();
      }
      if (heldCti != null && !midUpdate) {
        long deadline = operator.deadline();
        int given = recorder.events().size();
        operator.input(port).advance(heldCti.cti());
        ctis[port] = heldCti.cti();
        long clock = Arrays.stream(ctis).min().orElseThrow();
        if ((unevenPorts ? ctis[port] : clock) < deadline) {
          assertThat(recorder.events().size()).as("rows before the deadline").isEqualTo(given);
        }
        assertThat(operator.deadline()).isGreaterThan(clock);
        heldCti = null;
      }
      assertThat(operator.stateBytes()).isNotNegative();
    }

    void restore() {
      Operator restored = twins.get(random.nextInt(twins.size())).apply(recorder, recorder);
      move(operator, restored, random);
      assertThat(restored.states()).as("declared states").hasSameSizeAs(describe().states());
      operator = restored;
    }
  }
}
