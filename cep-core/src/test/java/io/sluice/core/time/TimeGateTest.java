package io.sluice.core.time;

import static io.sluice.core.time.Moment.at;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeGateTest {
  private static final long OFF = TimePolicy.OFF;
  private static final List<Field> FIELDS =
      List.of(
          new Field("ts", DataType.DATETIME),
          new Field("te", DataType.DATETIME),
          new Field("job", DataType.STRING));

  private static TimeGate points(long frequency, long delay, LatePolicy late) {
    return points(frequency, delay, late, OFF);
  }

  private static TimeGate points(long frequency, long delay, LatePolicy late, long maxFuture) {
    return new TimeGate(
        new TimePolicy(true, frequency, delay, late, maxFuture, OFF, EventModel.POINT),
        EdgeRules.NONE);
  }

  private static TimeGate gate(EventModel model, LatePolicy late, long idleTimeout) {
    return new TimeGate(
        new TimePolicy(true, 1, 0, late, OFF, idleTimeout, model),
        new EdgeRules(FIELDS, List.of(2), 1000));
  }

  @Test
  void theSlowestPartitionGivesTheCtiUntilItHasBeenIdle() {
    TimeGate gate = gate(EventModel.POINT, LatePolicy.DROP, 1000);
    gate.setPartitions(Set.of("a", "b"));
    assertThat(admit(gate, "a", 500, 0)).isEqualTo(TimeGate.NO_CTI);
    assertThat(admit(gate, "b", 100, 0)).isEqualTo(100);
    assertThat(admit(gate, "a", 700, 900)).isEqualTo(100);
    assertThat(gate.slowestPartition()).contains("b");
    TimeGate restored = gate(EventModel.POINT, LatePolicy.DROP, 1000);
    restored.restore(gate.snapshot());
    assertThat(admit(restored, "b", 900, 5000)).isEqualTo(700);
    assertThat(admit(gate, "a", 800, 1000)).isEqualTo(800);
  }

  private static long admit(TimeGate gate, String partition, int time, long now) {
    Rows rows = Rows.of(FIELDS, List.of(row(time, null, "")));
    return gate.admit(rows, (LongColumn) rows.column(0), null, unused -> partition, at(now)).cti();
  }

  private static List<Object> row(Integer start, Integer end, String job) {
    return Arrays.asList(
        start == null ? null : (Long) start.longValue(),
        end == null ? null : (Long) end.longValue(),
        job);
  }

  private static Admission admit(TimeGate gate, long now, List<List<Object>> values) {
    Rows rows = Rows.of(FIELDS, values);
    LongColumn starts = (LongColumn) rows.column(0);
    LongColumn ends = (LongColumn) rows.column(1);
    byte[] before = gate.snapshot();
    List<RowNotice> checked = gate.check(rows, starts, ends, at(now));
    assertThat(gate.snapshot()).isEqualTo(before);
    Admission admission = gate.admit(rows, starts, ends, unused -> "", at(now));
    assertThat(notices(admission.rejected())).isEqualTo(notices(checked));
    assertThat(admission.batch().rows()).isSameAs(rows);
    assertThat(rows.box(0, FIELDS)).isEqualTo(values.get(0));
    return admission;
  }

  private static Admission admitPoints(TimeGate gate, long now, Integer... times) {
    return admit(gate, now, Arrays.stream(times).map(time -> row(time, null, null)).toList());
  }

  private static List<String> notices(List<RowNotice> notices) {
    return notices.stream().map(notice -> notice.row() + ": " + notice.reason()).toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void agreesWithTheRulesInAnyBatchesAndAcrossRestores(int seed) {
    Random random = new Random(seed * 7919L);
    int frequency = seed % 4;
    int delay = random.nextInt(7) - 1;
    LatePolicy policy = List.of(LatePolicy.values()).get(seed % 3);
    TimeGate gate = points(frequency, delay, policy);
    long cti = TimeGate.NO_CTI;
    int counted = 0;
    int arrival = 0;
    for (int round = 0; round < 50; round++) {
      int base = 3 * round;
      Integer[] times =
          Stream.generate(
                  () -> random.nextInt(9) == 0 ? null : (Integer) (base + random.nextInt(10)))
              .limit(1 + random.nextInt(6))
              .toArray(Integer[]::new);
      Admission admission = admitPoints(gate, 0, times);
      Batch batch = admission.batch();
      List<Integer> rejected = new ArrayList<>();
      List<Integer> late = new ArrayList<>();
      for (int row = 0; row < times.length; row++) {
        assertThat(batch.arrival(row)).isEqualTo(arrival++);
        if (times[row] == null) {
          rejected.add(row);
          continue;
        }
        assertThat(batch.starts()[row])
            .isEqualTo(policy == LatePolicy.ADJUST ? Math.max(cti, times[row]) : times[row]);
        if (times[row] < cti && policy != LatePolicy.ADJUST) {
          late.add(row);
        }

        if (frequency > 0 && ++counted % frequency == 0) {
          cti = Math.max(cti, times[row] - delay);
        }
      }
      assertThat(admission.rejected()).extracting(RowNotice::row).isEqualTo(rejected);
      assertThat(admission.late()).extracting(RowNotice::row).isEqualTo(late);
      assertThat(admission.cti()).isEqualTo(cti);
      if (random.nextInt(5) == 0) {
        cti = Math.max(cti, base);
        assertThat(gate.advance(base)).isEqualTo(cti);
      }
      byte[] state = gate.snapshot();
      gate = points(frequency, delay, policy);
      gate.restore(state);
    }
  }

  @Test
  void aLateReasonSaysWhatWouldHaveKeptTheEvent() {
    TimeGate gate = points(1, 1000, LatePolicy.PASS);
    List<RowNotice> late = admitPoints(gate, 0, 9000, 4000, 20_000).late();
    gate.advance(30_000);
    assertThat(late.get(0).reason()).contains("late", "CTI_DELAY='5s' would have kept it");
    assertThat(admitPoints(points(1, 5000, LatePolicy.PASS), 0, 9000, 4000).late()).isEmpty();
    assertThat(admitPoints(gate, 0, 25_000).late().get(0).reason()).contains("ADVANCE STREAM");
  }

  @Test
  void aWrongClockIsRejectedAndMovesNothing() {
    TimeGate gate = points(1, 0, LatePolicy.PASS, 60_000);
    Admission admission = admitPoints(gate, 1000, 61_001, 61_000);
    assertThat(notices(admission.rejected()))
        .singleElement()
        .asString()
        .startsWith("0: ")
        .contains("MAX_FUTURE ('1m')");
    assertThat(admission.late()).isEmpty();
    assertThat(
            notices(
                admit(
                        points(1, 0, LatePolicy.PASS),
                        0,
                        List.of(Arrays.asList(Long.MIN_VALUE, null, null)))
                    .rejected()))
        .singleElement()
        .asString()
        .contains("out of range");
  }

  @Test
  void processingTimeNeverGoesBack() {
    TimeGate gate = new TimeGate(TimePolicy.PROCESSING_TIME, EdgeRules.NONE);
    assertThat(gate.tick(at(500))).isEqualTo(500);
    assertThat(admitPoints(gate, 400, null, 1).batch().starts()).containsExactly(500, 500);
    assertThat(admitPoints(gate, 600, 1).cti()).isEqualTo(600);
    assertThat(gate.dueAt(900, at(0))).isEqualTo(900);
  }

  @Test
  void anIdleCtiFollowsTheWallClockWhileConnected() {
    TimeGate gate = gate(EventModel.POINT, LatePolicy.PASS, 500);
    assertThat(gate.tick(at(9000))).isEqualTo(TimeGate.NO_CTI);
    assertThat(gate.dueAt(1000, at(0))).isEqualTo(TimeGate.NEVER);
    admitPoints(gate, 10_000, 200);
    assertThat(gate.dueAt(1000, at(0))).isEqualTo(11_300);
    assertThat(gate.tick(at(10_500))).isEqualTo(200);
    assertThat(gate.tick(at(10_600))).isEqualTo(300);
    gate.setConnected(false, at(10_700));
    assertThat(gate.tick(at(20_000))).isEqualTo(400);
    assertThat(gate.dueAt(1000, at(0))).isEqualTo(TimeGate.NEVER);
    gate.setConnected(true, at(20_000));
    assertThat(gate.dueAt(1000, at(0))).isEqualTo(21_100);
    assertThat(notices(admitPoints(gate, 21_100, 999).late()))
        .singleElement()
        .asString()
        .contains("IDLE_TIMEOUT");
    assertThat(gate.tick(at(21_600))).isEqualTo(1000);
  }

  @Test
  void intervalsAreCheckedAndAdjusted() {
    TimeGate gate = gate(EventModel.INTERVAL, LatePolicy.ADJUST, OFF);
    gate.advance(50);
    Admission admission =
        admit(
            gate,
            0,
            List.of(row(20, 80, "a"), row(20, 50, "b"), row(60, null, "c"), row(60, 60, "d")));
    assertThat(admission.batch().starts()[0]).isEqualTo(50);
    assertThat(admission.batch().end(0)).isEqualTo(80);
    assertThat(admission.late()).extracting(RowNotice::row).containsExactly(1);
    assertThat(admission.rejected()).extracting(RowNotice::row).containsExactly(2, 3);
    assertThat(admission.cti()).isEqualTo(50);
  }

  @Test
  void anEndEdgeClosesItsStartEdgeOnceAndNotBeforeTheCti() {
    TimeGate first = gate(EventModel.EDGE, LatePolicy.PASS, OFF);
    Batch opened = admit(first, 0, List.of(row(10, null, "a"), row(20, null, "b"))).batch();
    assertThat(List.of(opened.end(0), opened.end(1))).containsOnly(Batch.OPEN);
    TimeGate gate = gate(EventModel.EDGE, LatePolicy.PASS, OFF);
    gate.restore(first.snapshot());
    Admission admission =
        admit(
            gate,
            0,
            List.of(
                row(20, 70, "b"),
                row(10, 40, "a"),
                row(10, 90, "a"),
                row(11, 90, "b"),
                row(80, null, "c"),
                row(80, 85, "c")));
    Batch batch = admission.batch();
    assertThat(
            IntStream.of(0, 1, 5)
                .mapToObj(row -> batch.closedArrival(row) + " at " + batch.starts()[row]))
        .containsExactly("1 at 70", "0 at 70", "6 at 85");
    assertThat(notices(admission.rejected()))
        .hasSize(2)
        .allMatch(reason -> reason.contains("start edge"));
    assertThat(admission.late()).isEmpty();
    assertThat(gate.stateBytes()).isZero();
    assertThat(gate.end()).isEqualTo(86);
  }

  @Test
  void theEndOfADroppedStartEdgeIsDroppedToo() {
    Admission admission =
        admit(
            gate(EventModel.EDGE, LatePolicy.DROP, OFF),
            0,
            List.of(row(50, null, "a"), row(10, null, "b"), row(10, 60, "b")));
    assertThat(admission.rejected()).isEmpty();
    assertThat(admission.late()).extracting(RowNotice::row).containsExactly(1, 2);
  }

  @Test
  void openEdgesAreBounded() {
    TimeGate gate = gate(EventModel.EDGE, LatePolicy.PASS, OFF);
    assertThat(notices(admit(gate, 0, Collections.nCopies(10, row(1, null, "a"))).rejected()))
        .isNotEmpty()
        .allMatch(reason -> reason.contains("limit of 1000B"));
    assertThat(gate.stateBytes()).isBetween(500L, 1000L);
    assertThat(admit(gate, 0, List.of(row(1, 2, "a"), row(2, null, "a"))).rejected()).isEmpty();
  }
}
