package io.sluice.core.batch;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowSelectorTest {
  private static final List<Field> FIELDS = List.of(new Field("update", DataType.BIGINT));

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void updatesStayApartWhereverBatchesEndAndWhicheverRowsAreDropped(int seed) {
    Random random = new Random(seed);
    RowSelector selector = new RowSelector();
    Recorder recorder = new Recorder(FIELDS);
    long update = 0;
    for (int batches = 0; batches < 300; batches++) {
      List<Event> events = new ArrayList<>();
      for (int left = 1 + random.nextInt(4); left > 0; left--) {
        boolean continues = update > 0 && random.nextInt(4) > 0;
        update += continues ? 0 : 1;
        events.add(Event.point(0, update).continuing(continues));
      }
      Batch batch = Harness.batch(FIELDS, events);
      int[] kept = IntStream.range(0, batch.size()).filter(row -> random.nextBoolean()).toArray();
      if (kept.length == 0) {
        selector.skip(batch);
      } else {
        recorder.accept(
            selector.select(batch, kept, kept.length, batch.rows().gather(kept, kept.length)));
      }
    }
    assertThat(recorder.updates())
        .allSatisfy(rows -> assertThat(rows).containsOnly(rows.get(0)))
        .hasSize(new HashSet<>(recorder.rows()).size());
  }
}
