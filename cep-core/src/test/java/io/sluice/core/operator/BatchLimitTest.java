package io.sluice.core.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Batch;
import org.junit.jupiter.api.Test;

class BatchLimitTest {
  @Test
  void batchesGrowAgainAfterOneLargeRow() {
    BatchLimit limit = new BatchLimit();
    limit.fit(1, BatchLimit.BYTES);
    assertThat(limit.rows).isEqualTo(1);

    for (int batch = 0; batch < 100; batch++) {
      limit.relax();
    }
    assertThat(limit.rows).isEqualTo(Batch.PREFERRED_SIZE);
  }
}
