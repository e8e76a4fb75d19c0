package io.sluice.tck;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs folders of cases, one case after another, on one gateway. */
@Command(
    name = "sluice-tck",
    description = "Runs case files on a gateway whose catalog is empty.",
    sortOptions = false)
public final class TckCommand implements Callable<Integer> {
  private static final int CASES_FAILED = 1;
  private static final int CANNOT_RUN = 2;

  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = "--url",
      required = true,
      paramLabel = "URL",
      description = "The gateway's JDBC URL.")
  String jdbcUrl = "";

  @Option(
      names = "--broker",
      required = true,
      paramLabel = "URL",
      description = "The broker of the gateway's default MQTT connection.")
  String brokerUrl = "";

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long a row or a statement may take. Default: ${DEFAULT-VALUE}.")
  int timeoutSeconds = CaseRunner.TIMEOUT_SECONDS;

  @Option(
      names = "--quiet-millis",
      paramLabel = "MILLIS",
      description = "How long a quiet block listens. Default: ${DEFAULT-VALUE}.")
  int momentMillis = CaseRunner.MOMENT_MILLIS;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Prints this help.")
  boolean help;

  @Parameters(
      arity = "1..*",
      paramLabel = "PATH",
      description = "Case files, or folders that hold them at any depth.")
  List<Path> paths = new ArrayList<>();

  TckCommand() {}

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new TckCommand()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (timeoutSeconds <= 0 || momentMillis <= 0) {
      return refuse("--timeout and --quiet-millis must be 1 or more");
    }
    List<Path> files = new ArrayList<>();
    for (Path path : paths) {
      List<Path> found = Files.exists(path) ? CaseFiles.under(path) : List.of();
      if (found.isEmpty()) {
        return refuse("There is no .case file at " + path);
      }
      files.addAll(found);
    }
    try (Connection connection = DriverManager.getConnection(jdbcUrl)) {
      GatewayObjects catalog = new GatewayObjects(connection);
      List<GatewayObjects.Entry> existing = catalog.entries();
      if (!existing.isEmpty()) {
        return refuse(
            "The catalog holds "
                + existing
                + ", and the runner drops everything after each case. Use a gateway whose catalog"
                + " is empty");
      }
      return runAll(files, catalog);
    } catch (SQLException e) {
      return refuse(e.getMessage());
    }
  }

  private int runAll(List<Path> files, GatewayObjects catalog)
      throws SQLException, InterruptedException {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    CaseRunner runner =
        new CaseRunner(
            jdbcUrl,
            brokerUrl,
            Duration.ofSeconds(timeoutSeconds),
            Duration.ofMillis(momentMillis));
    int failed = 0;
    for (Path file : files) {
      try {
        runner.run(file);
        out.println("PASS " + file);
      } catch (CaseFailure failure) {
        failed++;
        out.println("FAIL " + failure.getMessage());
      }
      catalog.empty();
    }
    out.println((files.size() - failed) + " passed, " + failed + " failed");
    return failed == 0 ? ExitCode.OK : CASES_FAILED;
  }

  private int refuse(@Nullable String reason) {
    requireNonNull(spec).commandLine().getErr().println("sluice-tck: " + reason);
    return CANNOT_RUN;
  }
}
