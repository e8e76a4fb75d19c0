package io.sluice.flink.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.cluster.TaskReport;
import io.sluice.connectors.intake.Problem;
import java.io.ObjectInputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportsTest {
  /** A job runs on with its old jars, and a gateway that cannot read its reports cannot stop it. */
  @Test
  void thoseOfAJobOfTheFirstReleaseCanBeRead() throws Exception {
    TaskReport.Notice notice = new TaskReport.Notice(Problem.Kind.LATE, 1, "s", "late", null);
    TaskReport report =
        new TaskReport(
            "task", 1, 2, 3, 4, 5, "trouble", null, Map.of(Problem.Kind.LATE, 1L), List.of(notice));

    try (ObjectInputStream in =
        new ObjectInputStream(ReportsTest.class.getResourceAsStream("first-release.ser"))) {
      assertThat(in.readObject()).isEqualTo(List.of(report));
    }
  }
}
