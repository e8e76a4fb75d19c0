package io.sluice.planner.finite;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RollingPercentileTest {
  @Test
  void agreesWithSortingAsRowsEnterAndLeave() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      Percentile sorting = new Percentile(seed % 2 == 0, seed % 4 < 2);
      RollingPercentile rolling = new RollingPercentile(sorting);
      double fraction = random.nextInt(11) / 10.0;
      List<List<Object>> rows = new ArrayList<>();
      RollingPercentile.Halves state = rolling.start(List.of());
      long empty = rolling.estimateBytes(state);
      for (int step = 0; step < 60 || !rows.isEmpty(); step++) {
        boolean enters = step < 60 && random.nextInt(3) > 0;
        RollingPercentile.Halves part = rolling.start(List.of());
        for (int left = random.nextInt(4); left > 0 && (enters || !rows.isEmpty()); left--) {
          if (enters) {
            rows.add(List.of((long) random.nextInt(15), fraction));
          }
          rolling.add(
              part, enters ? rows.get(rows.size() - 1) : rows.remove(random.nextInt(rows.size())));
        }
        state = enters ? rolling.merge(state, part) : rolling.remove(state, part);
        state = random.nextInt(10) == 0 ? rolling.fromBytes(rolling.toBytes(state)) : state;
        SortedAggregate.Kept all = sorting.start(List.of());
        rows.forEach(row -> sorting.add(all, row));

        assertThat(rolling.result(state)).isEqualTo(sorting.result(all));
      }
      assertThat(rolling.estimateBytes(state)).isEqualTo(empty);
    }
  }
}
