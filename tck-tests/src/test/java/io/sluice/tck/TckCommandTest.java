package io.sluice.tck;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class TckCommandTest {
  private static final String DEFINITIONS =
      """
      ok
      CREATE CONNECTION "odd ""name""\" WITH (TYPE='mqtt', SERVER='${broker}')

      ok
      CREATE STREAM s (v BIGINT) WITH (DATASOURCE='t', CONF_KEY='odd "name"')

      """;

  private final Sandbox sandbox = new Sandbox(Mode.REMOTE);
  private final StringWriter output = new StringWriter();

  @TempDir Path folder;

  @AfterEach
  void closeSandbox() {
    sandbox.close();
  }

  @Test
  void emptiesTheCatalogAfterEachCaseAndCountsThem() throws IOException {
    Files.writeString(folder.resolve("a.case"), DEFINITIONS);
    Files.writeString(folder.resolve("b.case"), DEFINITIONS + "query\nSELECT 1\n----\n2\n");
    Files.writeString(
        Files.createDirectory(folder.resolve("deeper")).resolve("c.case"), DEFINITIONS);

    assertThat(run()).isEqualTo(1);
    assertThat(output.toString()).contains("FAIL " + folder.resolve("b.case") + ":10");
    assertThat(output.toString().lines()).last().isEqualTo("2 passed, 1 failed");

    Files.delete(folder.resolve("b.case"));
    assertThat(run()).isZero();
    assertThat(output.toString().lines()).last().isEqualTo("2 passed, 0 failed");
  }

  @Test
  void leavesACatalogThatIsNotEmptyAlone() throws IOException, SQLException {
    Files.writeString(folder.resolve("a.case"), DEFINITIONS);
    try (Connection connection = DriverManager.getConnection(sandbox.jdbcUrl())) {
      connection
          .createStatement()
          .execute("CREATE STREAM precious (v BIGINT) WITH (TYPE='memory')");

      assertThat(run()).isEqualTo(2);
      assertThat(output.toString()).contains("STREAM precious").doesNotContain("passed");
      assertThat(new GatewayObjects(connection).entries())
          .containsExactly(new GatewayObjects.Entry("STREAM", "precious"));
    }
  }

  @Test
  void refusesAFolderWithNoCases() {
    assertThat(run()).isEqualTo(2);
    assertThat(output.toString()).contains("no .case file at " + folder);
  }

  private int run() {
    PrintWriter writer = new PrintWriter(output, true);
    return new CommandLine(new TckCommand())
        .setOut(writer)
        .setErr(writer)
        .execute("--url", sandbox.jdbcUrl(), "--broker", sandbox.brokerUrl(), folder.toString());
  }
}
