package io.sluice.tck.console;

import static io.sluice.tck.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.process.Child;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console at the address that the demo prints, and while its gateway goes and returns. */
class ConsoleDemoSuite {
  @TempDir Path directory;

  @Test
  void showsTheDemoAndOutlivesIt() throws Exception {
    try (Child demo = Child.sluice(directory, "demo --port 0 --broker-port 0");
        Browser page = new Browser()) {
      String address = demo.awaitOutput("(?<=Open the console at )http://\\S+/");
      demo.awaitOutput("greenhouse");
      page.open(address);
      page.run(
          """
          CREATE MATERIALIZED VIEW hottest AS SELECT device, MAX(temperature) AS highest FROM sensors GROUP BY device;

          SELECT STREAM window_end, device, COUNT(*) AS readings, ROUND(AVG(temperature), 1) AS average
          FROM TABLE(TUMBLE(TABLE sensors, DESCRIPTOR(ts), INTERVAL '1' SECOND))
          GROUP BY window_start, window_end, device;\
          """);
      eventually(
          () -> assertThat(page.text("#result-count")).containsPattern("^([4-9]\\d|\\d{3}) rows"));
      page.awaitText("#chart-legend", "boiler", "freezer", "greenhouse");
      publish(
          demo.awaitOutput("tcp://\\S+"),
          "{\"device\":\"boiler\",\"temperature\":81.5,\"ts\":%d}"
              .formatted(System.currentTimeMillis() - 4_000));
      page.awaitText("#problems", "Late");
      page.screenshot("demo");

      String light = page.find("body").getCssValue("background-color");
      page.prefer("dark");
      eventually(
          () -> assertThat(page.find("body").getCssValue("background-color")).isNotEqualTo(light));
      eventually(
          () ->
              assertThat(page.find("#chart canvas").getSize())
                  .isEqualTo(page.find("#chart-area").getSize()));
      page.screenshot("demo-dark");
      page.resize(380, 1500);
      eventually(() -> assertThat(page.find("#chart canvas").getSize().width).isLessThan(380));
      assertThat(page.<Long>script("return document.documentElement.scrollWidth"))
          .isLessThanOrEqualTo(380);
      page.screenshot("demo-narrow");
      assertThat(
              page.<Boolean>script(
                  "const { scrollHeight, clientHeight } = document.getElementById('sql'); return"
                      + " scrollHeight <= clientHeight"))
          .as("both layers of the editor have as many lines")
          .isTrue();
      page.prefer("light");
      page.resize(1360, 860);

      page.click("[aria-label='Cancel query 1']");
      demo.awaitOutput("cancelled.*the gateway go on");

      setOffline(page, true);
      page.awaitText("#result-state", "Reconnecting");
      setOffline(page, false);
      page.awaitText("#result-state", "Live");

      demo.kill();
      page.awaitText("#banner", "cannot be reached");
      page.awaitText("#result-state", "Reconnecting");
      page.run("SELECT 1");
      page.awaitText("#messages", "cannot be reached");
      page.screenshot("lost");
      try (Child server =
          Child.sluice(
              directory,
              "server --in-memory --stall-warning 1s --port " + URI.create(address).getPort())) {
        server.awaitJdbcUrl();
        page.awaitText("#connection", "Connected");
        page.awaitText("#result-error", "run it again", "restarted");
        page.awaitText("#catalog-empty", "No streams yet");
        assertThat(page.text("#banner")).isEmpty();
        page.run(
            """
            CREATE STREAM quiet (ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts');
            SELECT STREAM COUNT(*) FROM quiet GROUP BY TUMBLINGWINDOW(ss, 1);
            INSERT INTO quiet VALUES (1000)
            """);
        page.awaitText("#warnings-summary", "quiet", "CTI");
      }
      assertThat(page.faults()).isEmpty();
    }
  }

  private static void setOffline(Browser page, boolean offline) {
    page.driver()
        .executeCdpCommand(
            "Network.emulateNetworkConditions",
            Map.of(
                "offline",
                offline,
                "latency",
                0,
                "downloadThroughput",
                -1,
                "uploadThroughput",
                -1));
  }

  private static void publish(String broker, String message) throws Exception {
    try (MqttClient client = new MqttClient(broker, "late-sensor", new MemoryPersistence())) {
      client.connect();
      client.publish("sensors/boiler", message.getBytes(StandardCharsets.UTF_8), 1, false);
      client.disconnect();
    }
  }
}
