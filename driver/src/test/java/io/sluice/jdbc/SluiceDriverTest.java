package io.sluice.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.DriverManager;
import java.sql.SQLNonTransientConnectionException;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SluiceDriverTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "jdbc:sluice:mem:db | sluice-server.jar",
        "jdbc:sluice:localhost | jdbc:sluice://host:port",
        "jdbc:sluice:// | jdbc:sluice://host:port",
        "jdbc:sluice://127.0.0.1:99999 | jdbc:sluice://host:port",
        "jdbc:sluice://127.0.0.1:PORT/db | jdbc:sluice://host:port",
        "jdbc:sluice://127.0.0.1:PORT?maxStremTime=1s | Did you mean 'maxStreamTime'",
        "jdbc:sluice://127.0.0.1:PORT?fetchSize | no value",
        "jdbc:sluice://127.0.0.1:PORT?fetchSize=-1 | fetchSize is '-1'",
        "jdbc:sluice://127.0.0.1:PORT?RETRYTIMEOUT=soon | retryTimeout is 'soon'",
        "jdbc:sluice://127.0.0.1:PORT?password=100% | %25",
        "jdbc:sluice://127.0.0.1:PORT | Cannot reach the gateway at 127.0.0.1"
      })
  void aUrlThatLeadsNowhereSaysWhy(String url, String words) throws Exception {
    String complete = url.replace("PORT", Integer.toString(closedPort()));
    assertThatThrownBy(() -> DriverManager.getConnection(complete))
        .isInstanceOfSatisfying(
            SQLNonTransientConnectionException.class,
            e -> assertThat(e.getSQLState()).isEqualTo("08001"))
        .hasMessageContaining(words);
  }

  @Test
  void leavesOtherUrlsToOtherDrivers() throws Exception {
    assertThat(new SluiceDriver().connect("jdbc:other://127.0.0.1", new Properties())).isNull();
  }

  @Test
  void describesItsProperties() throws Exception {
    assertThat(new SluiceDriver().getPropertyInfo("jdbc:sluice:", null))
        .allMatch(property -> !property.description.isBlank())
        .extracting(property -> property.name + "=" + property.value)
        .contains("maxStreamTime=null", "retryTimeout=10s");
  }

  private static int closedPort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
