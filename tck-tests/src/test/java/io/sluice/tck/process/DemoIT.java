package io.sluice.tck.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
  private static final String ROW =
      "\\d{4}-\\S+Z +(boiler|freezer|greenhouse) +\\d+ +-?\\d+\\.\\d +-?\\d+\\.\\d";
  private static final int ENDED_BY_SIGINT = 130;

  @TempDir Path directory;

  @Test
  void movesOffTakenPortsPrintsWindowsAndStopsInTime() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket gatewayPort = new ServerSocket(0, 1, loopback);
        ServerSocket brokerPort = new ServerSocket(0, 1, loopback);
        Child demo =
            Child.sluice(
                directory,
                "demo --seconds 6 --port %d --broker-port %d"
                    .formatted(gatewayPort.getLocalPort(), brokerPort.getLocalPort()))) {
      assertThat(demo.awaitCleanExit(0)).endsWith("The demo has stopped");

      assertThat(demo.output())
          .contains(
              "Port " + gatewayPort.getLocalPort() + " is taken",
              "Port " + brokerPort.getLocalPort() + " is taken")
          .containsPattern(ROW)
          .contains("boiler", "freezer", "greenhouse");
      assertThat(directory).isEmptyDirectory();
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void servesOtherClientsAndStopsCleanlyOnSigint() throws Exception {
    assumeTrue(
        new ProcessBuilder("sh", "-c", "kill -INT $$").start().waitFor() != 0,
        "A build that a script started in the background ignores SIGINT, and so do its children");
    try (Child demo = Child.sluice(directory, "demo --port 0 --broker-port 0")) {
      demo.awaitOutput(ROW);
      try (Connection connection = DriverManager.getConnection(demo.awaitJdbcUrl())) {
        ResultSet rows =
            connection
                .createStatement()
                .executeQuery("SELECT STREAM temperature FROM sensors WHERE device = 'freezer'");
        assertThat(rows.next()).isTrue();
        assertThat(rows.getDouble(1)).isNegative();
      }

      demo.signal("INT");

      assertThat(demo.awaitCleanExit(ENDED_BY_SIGINT)).endsWith("The demo has stopped");
    }
  }
}
