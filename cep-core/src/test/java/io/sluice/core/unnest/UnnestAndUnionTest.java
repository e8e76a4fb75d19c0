package io.sluice.core.unnest;

import static io.sluice.core.harness.Step.Event.point;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Batch;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.union.UnionSpec;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowRowsSpec;
import io.sluice.core.window.WindowSpec;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class UnnestAndUnionTest {
  private static final List<Field> NUMBER = List.of(new Field("v", DataType.BIGINT));

  private static Recorder unnest(DataType type, boolean spread, boolean outer, Event... events) {
    UnnestSpec spec = new UnnestSpec(List.of(new Field("a", type)), 0, spread, true, outer);
    return new Harness(spec, spec.input(), spec.outputFields()).runToEnd(List.of(events));
  }

  private static List<String> added(Recorder recorder) {
    return recorder.rows().stream().map(row -> row.subList(1, row.size()).toString()).toList();
  }

  @Test
  void eachElementIsARowOfItsEventsUpdate() {
    Event[] events = {
      point(1, Arrays.asList(7L, null)).endingAt(9),
      point(2, List.of()),
      point(2, List.of(8L)).asRemoval().continuing(true),
      point(3, (Object) null)
    };
    Recorder inner = unnest(DataType.array(DataType.BIGINT), false, false, events);
    assertThat(added(inner)).containsExactly("[7, 1]", "[null, 2]", "[8, 1]");
    assertThat(inner.events()).extracting(Event::end).containsExactly(9L, 9L, 3L);
    assertThat(inner.events()).extracting(Event::removal).containsExactly(false, false, true);
    assertThat(inner.events()).extracting(Event::continues).containsExactly(false, true, false);
    assertThat(added(unnest(DataType.array(DataType.BIGINT), false, true, events)))
        .containsExactly("[7, 1]", "[null, 2]", "[null, null]", "[8, 1]", "[null, null]");
  }

  @Test
  void aStructIsSpread() {
    DataType struct =
        DataType.struct(List.of(new Field("x", DataType.STRING), new Field("y", DataType.BOOLEAN)));
    assertThat(
            added(
                unnest(
                    DataType.array(struct),
                    true,
                    false,
                    point(1, Arrays.asList(List.of("a", true), null)))))
        .containsExactly("[a, true, 1]", "[null, null, 2]");
  }

  @Test
  void aSchemalessValueThatIsNoArrayIsARowError() {
    Recorder recorder =
        unnest(DataType.ANY, false, false, point(1, "text"), point(2, List.of(1.5)));
    assertThat(added(recorder)).containsExactly("[1.5, 1]");
    assertThat(recorder.errors()).containsExactly("UNNEST needs an array in a: text");
  }

  @Test
  void aLongArrayIsSplitIntoBatchesAndStaysOneUpdate() {
    UnnestSpec spec = new UnnestSpec(List.of(new Field("a", DataType.ANY)), 0, false, false, false);
    Recorder recorder = new Recorder(spec.outputFields());
    spec.create(recorder, recorder)
        .input(0)
        .accept(Harness.batch(spec.input(), List.of(point(1, Collections.nCopies(9000, 1L)))));
    assertThat(recorder.updates().stream().map(List::size)).containsExactly(9000);
  }

  @Test
  void aUnionFollowsTheLowerCtiAndEndsLast() {
    Recorder recorder = new Recorder(NUMBER);
    Operator first = new UnionSpec(2).create(recorder, recorder);
    first.input(0).advance(20);
    first.input(1).accept(Harness.batch(NUMBER, List.of(point(5, 1L))));
    first.input(1).advance(7);
    assertThat(recorder.rows()).containsExactly(List.of(1L));
    assertThat(recorder.cti()).isEqualTo(7);

    Operator restored = new UnionSpec(2).create(recorder, recorder);
    restored.states().get(0).restore(0, 1, first.states().get(0).snapshot(0));
    restored.input(1).finish();
    assertThat(recorder.cti()).isEqualTo(20);
    assertThat(recorder.finished()).isFalse();
    restored.input(0).finish();
    assertThat(recorder.finished()).isTrue();
  }

  @Test
  void anEndEdgeClosesOnlyTheEventOfItsOwnInput() {
    WindowSpec snapshots =
        new WindowRowsSpec(new Window.Snapshot(), NUMBER, WindowSpec.ALL_VISIBLE);
    Recorder recorder = new Recorder(snapshots.outputFields());
    Operator union =
        new UnionSpec(2).create(recorder, snapshots.create(recorder, recorder).input(0));
    for (int port = 0; port < 2; port++) {
      Event start = point(0, (long) port);
      union.input(port).accept(Harness.batch(NUMBER, List.of(start.endingAt(Batch.OPEN))));
      union
          .input(port)
          .accept(
              Harness.batch(NUMBER, List.of(start.at(5 + port).closing(0))).withArrivalsFrom(1));
      union.input(port).finish();
    }
    assertThat(recorder.rows())
        .containsExactly(List.of(0L, 0L, 5L), List.of(1L, 0L, 5L), List.of(1L, 5L, 6L));
  }
}
