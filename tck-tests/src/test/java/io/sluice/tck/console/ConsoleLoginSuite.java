package io.sluice.tck.console;

import static io.sluice.tck.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.process.Child;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The console on a gateway with users and TLS. A login in the address stands for the browser's
 * prompt.
 */
class ConsoleLoginSuite {
  private static final String PASSWORD = "hunter2:é";

  @TempDir static Path directory;
  private static Child server;
  private static String address;
  private static Connection admin;

  @BeforeAll
  static void start() throws Exception {
    String openssl =
        "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=gateway -addext"
            + " subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
    try (Child made =
        new Child(new ProcessBuilder(openssl.split(" ")).directory(directory.toFile()))) {
      assertThat(made.awaitExit()).isZero();
    }
    editUsers("add ann --role admin");
    editUsers("add rob");
    editUsers("add wes --role writer");
    server =
        Child.sluice(
            directory,
            "server --in-memory --port 0 --users users --tls-cert cert.pem --tls-key key.pem");
    address = server.awaitOutput("(?<=Console: )https://\\S+/");
    admin =
        DriverManager.getConnection(
            server.awaitOutput("jdbc:sluice:\\S+")
                + "&loginTimeout=90&sslRootCert="
                + directory.resolve("cert.pem"),
            "ann",
            PASSWORD);
    admin.createStatement().execute("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
  }

  @AfterAll
  static void stop() throws Exception {
    try (Child stopped = server) {
      admin.close();
    }
  }

  @Test
  void aReaderQueriesButChangesNothingAndLogsOut() throws Exception {
    try (Browser page = new Browser();
        ResultSet anns = admin.createStatement().executeQuery("SELECT STREAM v AS anns FROM s")) {
      page.open(addressFor("rob", PASSWORD));
      page.open(address);
      page.awaitText("#user", "rob · reader");
      page.run("DROP STREAM s");
      page.awaitText("#messages", "'rob' has the role reader", "takes the role admin", "42501");
      page.run("INSERT INTO s VALUES (1)");
      page.awaitText("#messages", "takes the role writer");

      page.run("SELECT STREAM v AS robs FROM s");
      page.awaitText("#queries-body", "robs");
      assertThat(page.text("#queries-body")).doesNotContain("anns");
      admin.createStatement().execute("INSERT INTO s VALUES (7)");
      page.awaitRows("7");
      assertThat(anns.next()).isTrue();
      page.screenshot("reader");

      page.click("#log-out");
      page.awaitText("#logged-out", "You have logged out");
      page.screenshot("logged-out");
      eventually(
          () -> {
            ResultSet robs =
                admin
                    .createStatement()
                    .executeQuery("SELECT id FROM sys.queries WHERE \"user\" = 'rob'");
            assertThat(robs.next()).isFalse();
          });
      page.driver().get(address);
      assertThat(page.driver().getPageSource()).doesNotContain("Streams and views");

      page.open(addressFor("ann", PASSWORD));
      page.awaitText("#user", "ann · admin");
      assertThat(page.find("#sql").getDomProperty("value")).isEmpty();
      page.run("CREATE STREAM t (v BIGINT) WITH (TYPE='memory')");
      page.awaitText("#messages", "Done");
      assertThat(page.faults()).isEmpty();
    }
  }

  @Test
  void aWrongPasswordOrARemovedUserSeesNothing() throws Exception {
    try (Browser page = new Browser()) {
      page.driver().get(addressFor("wes", "wrong"));
      assertThat(page.driver().getPageSource()).doesNotContain("Streams and views");
      assertThat(server.errors()).contains("wrong password for wes");

      page.open(addressFor("wes", PASSWORD));
      page.run("SELECT STREAM v FROM s; INSERT INTO s VALUES (8)");
      page.awaitRows("8");
      editUsers("remove wes");
      page.awaitText("#logged-out", "no longer takes your login");
      assertThat(page.find("#workspace").isDisplayed()).isFalse();
    }
  }

  private static String addressFor(String user, String password) {
    return address.replace(
        "//", "//" + user + ":" + URLEncoder.encode(password, StandardCharsets.UTF_8) + "@");
  }

  private static void editUsers(String command) throws Exception {
    try (Child edit = Child.sluice(directory, "user " + command + " --users users")) {
      edit.type(PASSWORD + "\n");
      assertThat(edit.awaitExit()).isZero();
    }
  }
}
