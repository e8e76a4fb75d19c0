package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.broker.EmbeddedBroker;
import io.sluice.gateway.demo.SimulatedSensors;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExamplesTest {
  private final PrintStream console = System.out;
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @BeforeEach
  void captureOutput() {
    System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
  }

  @AfterEach
  void restoreOutput() {
    System.setOut(console);
  }

  @Test
  void firstQueryPrintsFiveWarmReadings() throws SQLException {
    try (EmbeddedBroker broker = EmbeddedBroker.start(0);
        SimulatedSensors sensors = SimulatedSensors.start(broker.url(), console::println)) {
      FirstQuery.main(new String[] {"jdbc:sluice:mem:first?mqtt=" + broker.url()});
    }

    assertThat(lines()).hasSize(5).allMatch(line -> line.matches("boiler [6-9]\\d\\.\\d"));
  }

  @Test
  void appendReadingsPrintsEachMinutesSum() throws SQLException {
    AppendReadings.main(new String[0]);

    assertThat(lines())
        .containsExactly(
            "2025-06-01T08:00:00Z 1770", "2025-06-01T08:01:00Z 5370", "2025-06-01T08:02:00Z 8970");
  }

  @Test
  void pooledOrdersPrintsTheLargeOnesEachTime() throws SQLException {
    PooledOrders.main(new String[] {"jdbc:sluice:mem:pool"});
    PooledOrders.main(new String[] {"jdbc:sluice:mem:pool"});

    assertThat(lines()).containsExactly("north 250", "south 140", "north 250", "south 140");
  }

  @Test
  void windowListenerPrintsWhatEntersAndLeaves() throws Exception {
    WindowListener.main(new String[] {"jdbc:sluice:mem:listener"});

    assertThat(lines())
        .containsExactly(
            "enters Trade[symbol=OAK, price=10.5]",
            "enters Trade[symbol=ELM, price=7.25]",
            "enters Trade[symbol=ASH, price=3.0]",
            "leaves Trade[symbol=OAK, price=10.5]");
  }

  @Test
  void deviceThresholdsJudgesEachReadingByTheThresholdOfItsMoment() throws SQLException {
    DeviceThresholds.main(new String[] {"jdbc:sluice:mem:thresholds"});
    DeviceThresholds.main(new String[] {"jdbc:sluice:mem:thresholds"});

    assertThat(lines())
        .containsExactly(
            "valve 5 is over 4", "pump 6 is over 5", "valve 5 is over 4", "pump 6 is over 5");
  }

  @Test
  void theSecondAlertReaderGoesOnWhereTheFirstStopped() throws SQLException {
    AlertReader.main(new String[] {"jdbc:sluice:mem:alerts"});

    assertThat(lines())
        .containsExactly("first reader: 1 gate", "first reader: 2 cellar", "second reader: 3 roof");
  }

  private List<String> lines() {
    return printed.toString(StandardCharsets.UTF_8).lines().toList();
  }
}
