package io.sluice.tck.postgres;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.databases.TestDatabase;
import io.sluice.tck.outside.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A PostgreSQL cluster on loopback, in a directory that closing removes. */
public final class Postgres implements TestDatabase {

  /** PostgreSQL refuses to run as root. */
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final Path programs =
      Path.of(requireNonNull(System.getProperty("postgres.bin"), "Run .ci/databases"));
  private final Path directory = Files.createTempDirectory("sluice-postgres");
  private final int port = Ports.free();

  public Postgres() throws IOException, InterruptedException {

    Files.writeString(directory.resolve("password"), PASSWORD);
    if (ROOT) {
      Files.setOwner(
          directory,
          directory
              .getFileSystem()
              .getUserPrincipalLookupService()
              .lookupPrincipalByName("postgres"));
    }
    run(
        "initdb",
        "--username=" + USER,
        "--pwfile=password",
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--no-locale",
        "--no-sync");
    start();
  }

  @Override
  public String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
  }

  @Override
  public void start() throws IOException, InterruptedException {
    run("pg_ctl", "start", "--log=log", "--options=-F -h 127.0.0.1 -k '' -p " + port);
  }

  @Override
  public void stop() throws IOException, InterruptedException {
    run("pg_ctl", "stop", "--mode=fast");
  }

  @Override
  public void close() throws IOException {
    try {
      stop();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    TestDatabase.delete(directory);
  }

  private void run(String program, String... arguments) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(ROOT ? List.of("/usr/sbin/runuser", "-u", "postgres", "--") : List.of());
    command.add(programs.resolve(program).toString());
    command.add("--pgdata=data");
    command.addAll(List.of(arguments));
    Path output = directory.resolve("output");
    Process process =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    assertThat(process.waitFor()).as(Files.readString(output)).isZero();
  }
}
