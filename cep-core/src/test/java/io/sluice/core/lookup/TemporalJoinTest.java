package io.sluice.core.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Values;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.join.Join;
import io.sluice.core.layout.Lineage;
import io.sluice.core.lookup.TemporalJoinSpec.Pinning;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TemporalJoinTest {
  private static final List<Field> FIELDS =
      List.of(new Field("k", DataType.BIGINT), new Field("v", DataType.BIGINT));
  private static final Step EVENTS = new Step.Port(0);
  private static final Step TABLE = new Step.Port(TemporalJoinSpec.TABLE_PORT);

  private static final JoinCondition EXCEEDS =
      context ->
          (pairs, passed) -> {
            long[] values = ((LongColumn) pairs.column(1)).values();
            long[] limits = ((LongColumn) pairs.column(3)).values();
            int count = 0;
            for (int pair = 0; pair < pairs.size(); pair++) {
              if (values[pair] > limits[pair]) {
                passed[count++] = pair;
              }
            }
            return count;
          };

  @Test
  void anyScriptGivesTheRowsOfNestedLoops() {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      Pinning pinning = List.of(Pinning.values()).get(seed % 3);
      Join join = join(random.nextBoolean(), random.nextInt(4) > 0, random.nextBoolean());
      List<Step> script = new ArrayList<>();
      List<List<Object>> table = new ArrayList<>();
      Deque<Entered> entered = new ArrayDeque<>();
      List<Event> expected = new ArrayList<>();
      for (int arrival = 0, time = 0; time < 30; time++) {
        script.add(TABLE);
        for (int left = random.nextInt(4); left > 0; left--, arrival++) {
          boolean removes = !table.isEmpty() && random.nextInt(5) < 2;
          List<Object> row = removes ? table.remove(random.nextInt(table.size())) : row(random);
          script.add(removes ? Event.of(0, row).asRemoval() : Event.of(0, row));
          table.addAll(removes ? List.of() : List.of(row));
        }
        script.add(EVENTS);
        for (int left = random.nextInt(6); left > 0; left--, arrival++) {
          Event event = Event.of(time, row(random));
          List<List<Object>> partners = partners(join, event, table);
          if (!entered.isEmpty() && random.nextInt(3) == 0) {
            Entered oldest = entered.remove();
            event = Event.of(time, oldest.values);
            event = pinning == Pinning.EDGES ? event.closing(oldest.arrival) : event.asRemoval();
            partners = oldest.partners;
          } else if (pinning != Pinning.NONE) {
            event = pinning == Pinning.EDGES ? event.endingAt(Batch.OPEN) : event;
            entered.add(new Entered(arrival, event.values(), partners));
          }
          script.add(event);
          expected.addAll(pairs(event, partners));
        }
        script.add(new Step.Advance(time));
      }

      assertThat(harness(join, pinning, random.nextBoolean() ? 200 : 1 << 20).run(script).events())
          .as("seed %d", seed)
          .isEqualTo(expected);
    }
  }

  @Test
  void anEventWithMorePartnersThanABatchHoldsIsOneUpdate() {
    List<List<Object>> table =
        LongStream.range(0, 5000).mapToObj(limit -> List.<Object>of(1L, limit)).toList();
    List<Event> events =
        List.of(Event.point(1, 1L, 0L), Event.point(1, 1L, 4500L), Event.point(1, 2L, 9L));
    List<Step> script = new ArrayList<>(List.of(TABLE));
    table.forEach(row -> script.add(Event.of(0, row)));
    script.add(EVENTS);
    script.addAll(events);
    Join join = join(true, true, true);

    for (Pinning pinning : Pinning.values()) {
      assertThat(harness(join, pinning, 1000).run(script).events())
          .isEqualTo(
              events.stream()
                  .flatMap(event -> pairs(event, partners(join, event, table)).stream())
                  .toList());
    }
  }

  @Test
  void anEndEdgeWhoseStartWasNotSeenMeetsTheTable() {
    Recorder result =
        harness(join(false, true, false), Pinning.EDGES, 1000)
            .runToEnd(
                List.of(TABLE, Event.point(0, 1L, 7L), EVENTS, Event.point(5, 1L, 2L).closing(99)));

    assertThat(result.rows()).containsExactly(List.of(1L, 2L, 1L, 7L));
  }

  private record Entered(long arrival, List<Object> values, List<List<Object>> partners) {}

  private static List<Object> row(Random random) {
    long key = random.nextInt(6);
    return Arrays.asList(key == 0 ? null : key, (long) random.nextInt(5));
  }

  private static Join join(boolean outer, boolean keyed, boolean conditional) {
    List<Integer> key = keyed ? List.of(0) : List.of();
    return new Join(
        outer ? Join.Type.LEFT : Join.Type.INNER,
        FIELDS,
        FIELDS,
        key,
        key,
        conditional ? EXCEEDS : null);
  }

  private static List<List<Object>> partners(Join join, Event event, List<List<Object>> table) {
    List<List<Object>> found =
        table.stream()
            .filter(
                row ->
                    join.leftKeys().isEmpty()
                        || (row.get(0) != null && row.get(0).equals(event.get(0))))
            .filter(row -> join.condition() == null || (long) event.get(1) > (long) row.get(1))
            .sorted(Values.ORDER)
            .toList();
    return found.isEmpty() && join.type() == Join.Type.LEFT
        ? List.of(Arrays.asList(null, null))
        : found;
  }

  private static List<Event> pairs(Event event, List<List<Object>> partners) {
    return IntStream.range(0, partners.size())
        .mapToObj(
            index ->
                new Event(
                    event.start(),
                    event.end(),
                    event.closes(),
                    event.removal(),
                    index > 0,
                    event.with(partners.get(index)).values()))
        .toList();
  }

  private static Harness harness(Join join, Pinning pinning, long cacheBytes) {
    return new Harness(
        new Hosted(new TemporalJoinSpec(join, pinning), cacheBytes, new IdentityHashMap<>()),
        2,
        FIELDS,
        join.outputFields());
  }

  /** Gives the operators of one run the same copy, as a host does that saves it. */
  private record Hosted(
      TemporalJoinSpec spec, long cacheBytes, IdentityHashMap<OperatorContext, TableCopy> copies)
      implements OperatorSpec {
    @Override
    public Operator create(OperatorContext context, Receiver output) {
      Operator operator = spec.create(context, output);
      ((TableCopy.User) operator)
          .openCopy(
              (fields, keyColumns) ->
                  copies.computeIfAbsent(
                      context, unused -> new ListCopy(keyColumns, cacheBytes, new ArrayList<>())));
      return operator;
    }

    @Override
    public Lineage describe(List<Lineage> inputs) {
      return spec.describe(inputs);
    }

    @Override
    public String explain() {
      return spec.explain();
    }
  }

  private record ListCopy(int keyColumns, @Override long cacheBytes, List<Column[]> rows)
      implements TableCopy {
    @Override
    public void add(Column[] values, int row) {
      rows.add(Stream.of(values).map(column -> column.slice(row, row + 1)).toArray(Column[]::new));
    }

    @Override
    public void remove(Column[] values, int row) {
      rows.remove(
          rows.stream().filter(kept -> Keys.equal(kept, 0, values, row)).findFirst().orElseThrow());
    }

    @Override
    public void find(Column[] key, int row, ObjIntConsumer<Column[]> found) {
      rows.stream()
          .filter(kept -> Keys.equal(Arrays.copyOf(kept, keyColumns), 0, key, row))
          .forEach(kept -> found.accept(kept, 0));
    }
  }
}
