package io.sluice.gateway.client;

import static io.sluice.gateway.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Wherever a user may put the password "hunter2", no part of it comes back. */
class SecretsTest {
  private static Database db;

  @BeforeAll
  static void start() throws SQLException {
    db = new Database(Database.Mode.REMOTE);
  }

  @AfterAll
  static void stop() throws Exception {
    db.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TYPE='mqtt', USERNAME='a', PASSWORD 'hunter2'",
        "TYPE='mqtt', USERNAME='a', PASSWORD hunter2",
        "TYPE='mqtt', USERNAME='a, PASSWORD='hunter2'",
        "TYPE='mqtt', USERNAME='a', PASSWORD='it'hunter2'",
        "TYPE='mqtt', USERNAME='a', PASSWORD=x-hunter2",
        "TYPE='mqtt', USERNAME='a', PASSWORD=1hunter2",
        "TYPE='mqtt', USERNAME='a', PASSWORD=N'hunter2'",
        "TYPE='mqtt', USERNAME='a', PASSWORD=x'hunter2'",
        "TYPE='mqtt', USERNAME='a', PASSWORD=\"x\" \"hunter2\"",
        "TYPE='mqtt', USERNAME='a', PASSWORD='hunter2",
        "TYPE='mqtt', USERNAME='a', PASWORD='hunter2'",
        "TYPE='mqtt', USERNAME='a', PASSWORD='hunter2', password='hunter2'",
        "TYPE='mqtt', PASSWORD='hunter2'",
        "TYPE='mqtt', SERVER='tcp://a:hunter2@127.0.0.1:1'",
        "TYPE='mqtt', USERNAME='a', PASSWORD='hunter2', PASSWORD_FILE='f'",
        "TYPE='nope', PASSWORD='hunter2'",
        "TYPE='http', URL='http://a:hunter2@127.0.0.1:1'",
        "TYPE='kafka', SERVER='a:hunter2@127.0.0.1:1'",
        "TYPE='zmq', SERVER='tcp://a:hunter2@127.0.0.1:1'",
        "TYPE='mqtt', SERVER='x, PASSWORD=hunter2, USERNAME=''a'",
        "TYPE='jdbc', URL='jdbc:nope://127.0.0.1/d?password=hunter2'",
        "TYPE='jdbc', URL='nope://a:hunter2@127.0.0.1/d'",
        "TYPE='jdbc', URL='jdbc:h2:mem:d;PASSWORD=hunter2;INIT=x'"
      })
  void aRefusedDefinition(String options) {
    assertHidden(catchThrowable(() -> db.run("CREATE CONNECTION c WITH (" + options + ")")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TYPE='mqtt', USERNAME='a', PASSWORD='hunter2'",
        "TYPE='mqtt', USERNAME='a', pass_word=hunter2 /* hunter2 */",
        "TYPE='jdbc', URL='jdbc:h2:mem:d', USERNAME='a', PASSWORD=\"hunter2\"",
        "TYPE='jdbc', URL='jdbc:h2:mem:d;USER=a;PASSWORD=hunter2'",
        "TYPE='http', USERNAME='a', PASSWORD='hunter2'",
        "TYPE='kafka', SERVER='127.0.0.1:1', USERNAME='a', PASSWORD='hunter2'"
      })
  void aConnectionThatIsShown(String options) throws SQLException {
    db.run("CREATE OR REPLACE CONNECTION shown WITH (" + options + ")");

    assertThat(
            text("SHOW CONNECTIONS") + text("SHOW CREATE CONNECTION shown") + text("SHOW QUERIES"))
        .contains("shown", "***")
        .doesNotContain("hunter");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s?password=x&hunter2",
        "%s?password=x&hunter2=1",
        "%s?password=hunter2%%",
        "%s?pasword=hunter2",
        "%s?password:hunter2",
        "%s?fetchSize=1;password=hunter2",
        "%s?user=a?password=hunter2",
        "%s;password=hunter2",
        "%s?password=hunter2&ssl=maybe",
        "jdbc:sluice://a:hunter2@127.0.0.1:1",
        "jdbc:sluice:mem:a;password=hunter2",
        "jdbc:sluice:nope?password=hunter2"
      })
  void aRefusedUrl(String url) {
    assertHidden(catchThrowable(() -> db.connect(url.formatted(db.url()))));
  }

  @Test
  void aSinkThatFails() throws Exception {
    HttpServer busy =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    busy.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(503, -1);
          exchange.close();
        });
    busy.start();
    db.own(() -> busy.stop(0));
    db.run(
        "CREATE SINK hook WITH (TYPE='http', DATASOURCE='http://127.0.0.1:%d/in?token=hunter2')"
            .formatted(busy.getAddress().getPort()));
    db.run("CREATE QUERY q AS INSERT INTO hook SELECT STREAM v FROM s");
    db.run("INSERT INTO s VALUES (1)");
    await().until(() -> text("SELECT * FROM sys.queries").contains("answered 503"));

    for (String sql :
        List.of(
            "SHOW SINKS",
            "SHOW CREATE SINK hook",
            "SHOW QUERIES",
            "SELECT * FROM sys.queries",
            "SELECT * FROM sys.streams",
            "SELECT * FROM sys.errors")) {
      assertThat(text(sql)).as(sql).doesNotContain("hunter");
    }
  }

  @Test
  void theMetadataOfAConnection() throws SQLException {
    Connection connection = db.connect(db.url() + "?user=a&password=hunter2");

    assertThat(connection.getMetaData().getURL() + connection + connection.getClientInfo())
        .startsWith(db.url())
        .doesNotContain("hunter");
  }

  private static void assertHidden(Throwable refusal) {
    assertThat(refusal).isInstanceOf(SQLException.class);
    assertThat(ExceptionUtils.getStackTrace(refusal)).doesNotContainIgnoringCase("hunter");
  }

  private static String text(String sql) throws SQLException {
    StringBuilder text = new StringBuilder();
    try (ResultSet rows = db.query(sql)) {
      while (rows.next()) {
        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
          text.append(rows.getString(column)).append(' ');
        }
      }
    }
    return text.toString();
  }
}
