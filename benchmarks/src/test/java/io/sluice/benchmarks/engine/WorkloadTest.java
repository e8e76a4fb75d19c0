package io.sluice.benchmarks.engine;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.benchmarks.harness.Scale;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkloadTest {
  @ParameterizedTest
  @EnumSource
  void aContenderThatGetsOneDeviceWrongFails(Workload workload) {
    Contender careless =
        blocks -> {
          List<EventBlock> all = new ArrayList<>();
          blocks.forEachRemaining(all::add);
          EventBlock first = all.get(0);
          for (int index = 0; index < first.count; index++) {
            if (first.device[index].equals("device-1")) {
              first.temp[index] = 99;
              first.amount[index]++;
            }
          }
          return Reference.of(workload, 1).process(all.iterator());
        };
    assertThatThrownBy(() -> workload.measure(careless, Scale.CHECK))
        .hasMessageContaining("but the reference");
  }
}
