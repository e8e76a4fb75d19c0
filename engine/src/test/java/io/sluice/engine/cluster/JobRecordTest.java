package io.sluice.engine.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.cluster.JobCluster;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.engine.format1.Format1Jobs;
import io.sluice.planner.plan.StateLayout;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class JobRecordTest {
  private static final Optional<StateLayout> LAYOUT =
      Optional.of(
          new StateLayout(
              List.of(new StateDescriptor("limit(s)", "limit", 1, Map.of("count", "2")))));

  /** As a data directory of format 1 has it. */
  private static final String STORED =
      "010900000001710900000004706c616e080000000109000000017308000000010900000003742d3009000000"
          + "013709000000064641494c4544090000000269640800000001090000000355524c0900000001750900000004"
          + "6d6164650109000000022f610109000000022f620900000003776879";

  @Test
  void readsWhatFormat1StoredButForTheSignature() {
    byte[] converted = Format1Jobs.convert(HexFormat.of().parseHex(STORED), LAYOUT);

    assertThat(JobRecord.decode(converted)).isEqualTo(record(LAYOUT, ""));
  }

  @Test
  void keepsTheJobOfAFormat1QueryThatIsBroken() {
    byte[] converted = Format1Jobs.convert(HexFormat.of().parseHex(STORED), Optional.empty());

    assertThat(JobRecord.decode(converted)).isEqualTo(record(Optional.empty(), ""));
  }

  @Test
  void readsWhatItWrites() {
    JobRecord record = record(LAYOUT, "made");

    assertThat(JobRecord.decode(record.encode())).isEqualTo(record);
  }

  private static JobRecord record(Optional<StateLayout> layout, String signature) {
    return new JobRecord(
        "q",
        layout,
        Map.of("s", Map.of("t-0", "7")),
        JobRecord.Phase.FAILED,
        "id",
        Map.of("URL", "u"),
        signature,
        Optional.of(new JobCluster.Snapshot("/a", true)),
        "/b",
        "why");
  }
}
