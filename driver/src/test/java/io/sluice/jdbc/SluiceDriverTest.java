package io.sluice.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.DriverManager;
import java.sql.SQLNonTransientConnectionException;
import java.util.Map;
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

  @Test
  void describesThePropertiesThatWereGiven() throws Exception {
    Properties beside = new Properties();
    beside.putAll(Map.of("USER", "ann", "fetchSize", "5"));

    assertThat(new SluiceDriver().getPropertyInfo("jdbc:sluice://h?fetchsize=7", beside))
        .extracting(property -> property.name + "=" + property.value)
        .contains("user=ann", "fetchSize=7");
    assertThat(new SluiceDriver().getPropertyInfo("jdbc:sluice://h?fetc", beside))
        .extracting(property -> property.name + "=" + property.value)
        .contains("fetchSize=5");
  }

  @Test
  void aDataSourceSaysWhatItLacks() throws Exception {
    SluiceDataSource source = new SluiceDataSource();
    assertThatThrownBy(source::getConnection).hasMessageContaining("has no url");

    source.setUrl("jdbc:other://127.0.0.1");
    assertThatThrownBy(source::getConnection).hasMessageContaining("jdbc:sluice://host:port");
  }

  @Test
  void aDataSourceWaitsNoLongerThanItsLoginTimeout() throws Exception {
    try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      SluiceDataSource source = new SluiceDataSource();
      source.setUrl("jdbc:sluice://127.0.0.1:" + mute.getLocalPort());
      source.setLoginTimeout(1);

      assertThatThrownBy(source::getConnection).hasMessageContaining("within 1000 ms");
    }
  }

  private static int closedPort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
