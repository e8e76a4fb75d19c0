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
          // A device is in few pairs, and may be in none within one block.
          for (EventBlock block : workload == Workload.FOLLOWED_BY ? all : all.subList(0, 1)) {
            for (int index = 0; index < block.count; index++) {
              if (block.device[index].equals("device-1")) {
                block.temp[index] = 99;
                block.amount[index]++;
              }
            }
          }
          return Reference.of(workload, 1).process(all.iterator());
        };
    assertThatThrownBy(() -> workload.measure(careless, Scale.CHECK))
        .hasMessageContaining("but the reference");
  }
}
