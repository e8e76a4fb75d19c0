package io.sluice.tck.databases;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.outside.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A MariaDB server on loopback, with Debian's settings, two hours east of UTC. */
final class MariaDb implements TestDatabase {
  private final Path directory = Files.createTempDirectory("sluice-mariadb");
  private final int port = Ports.free();
  private Process server;

  MariaDb() throws IOException, InterruptedException {
    assertThat(launch("mariadb-install-db", "--skip-test-db").waitFor())
        .as(Files.readString(directory.resolve("output")))
        .isZero();
    Files.writeString(
        directory.resolve("init.sql"),
        """
        CREATE DATABASE IF NOT EXISTS plant;
        GRANT ALL ON plant.* TO '%s'@'127.0.0.1' IDENTIFIED BY '%s';
        GRANT ALL ON *.* TO 'admin'@'127.0.0.1' IDENTIFIED BY '%2$s';
        """
            .formatted(USER, PASSWORD));
    start();
  }

  @Override
  public String url() {
    return "jdbc:mariadb://127.0.0.1:" + port + "/plant";
  }

  /** The tests act as an administrator, whom read_only does not stop. */
  @Override
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), "admin", PASSWORD);
  }

  @Override
  public void start() throws IOException {
    server =
        launch(
            "mariadbd",
            "--bind-address=127.0.0.1",
            "--port=" + port,
            "--socket=" + directory.resolve("socket"),
            "--init-file=" + directory.resolve("init.sql"),
            "--character-set-server=utf8mb4",
            "--collation-server=utf8mb4_general_ci",
            "--default-time-zone=+02:00");
    await().ignoreExceptions().until(() -> !rows("SELECT 1").isEmpty());
  }

  @Override
  public void stop() {
    server.destroy();
    server.onExit().join();
  }

  @Override
  public void close() throws IOException {
    stop();
    TestDatabase.delete(directory);
  }

  private Process launch(String program, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                program,
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + directory.resolve("data")));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(directory.resolve("output").toFile())
        .start();
  }
}
