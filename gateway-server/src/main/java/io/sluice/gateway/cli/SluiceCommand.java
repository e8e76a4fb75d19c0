package io.sluice.gateway.cli;

import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Spelling;
import io.sluice.driver.connector.Product;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The main class of the server jar. */
@Command(
    name = "sluice",
    description = "SQL over live streams, through plain JDBC.",
    subcommands = {ServerCommand.class, SqlCommand.class, UserCommand.class, DemoCommand.class})
public final class SluiceCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Prints this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Prints the version.")
  boolean version;

  private SluiceCommand() {}

  public static void main(String[] arguments) {
    quietenLogs();
    // Some JDKs would otherwise give a console where there is no terminal.
    System.setProperty("jdk.console", "java.base");
    System.exit(commandLine().execute(arguments));
  }

  static CommandLine commandLine() {
    CommandLine command = new CommandLine(new SluiceCommand());
    command.getCommandSpec().version(Product.NAME + " " + Product.VERSION);
    return command
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler((mistake, arguments) -> reportMistake(mistake))
        .setExecutionExceptionHandler(SluiceCommand::reportFailure);
  }

  /** Each of these gives way to a {@code -D} option. */
  private static void quietenLogs() {
    Map.of(
            "defaultLogLevel", "warn",
            "showDateTime", "true",
            "dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
            "showThreadName", "false",
            // It warns of each attempt to reconnect; the source or sink reports the outage once.
            "log.org.apache.kafka", "off",
            // It logs each answer that it cannot read, whole; the query reports that once.
            "log.org.apache.flink.runtime.rest.RestClient", "off",
            // It repeats the broker's warning for a refused message, with the whole payload.
            "log.org.apache.activemq.artemis.core.protocol.mqtt", "off")
        .forEach(
            (key, value) ->
                System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + key, value));
  }

  private static int reportMistake(ParameterException mistake) {
    CommandLine command = mistake.getCommandLine();

    command
        .getErr()
        .printf(
            "sluice: %s. See '%s --help'%n",
            explain(mistake), command.getCommandSpec().qualifiedName());
    return ExitCode.USAGE;
  }

  private static String explain(ParameterException mistake) {
    CommandLine command = mistake.getCommandLine();
    if (mistake instanceof UnmatchedArgumentException stray && command.getParent() != null) {
      // What follows a flag, or stands alone, may be a password.
      String first = stray.getUnmatched().get(0).split("=", 2)[0];
      return first.startsWith("--")
          ? "Unknown option '"
              + first
              + "'"
              + Spelling.similar(first, command.getCommandSpec().optionsMap().keySet())
                  .map(similar -> "; the nearest is " + similar)
                  .orElse("")
          : "An argument is not expected here, and is not repeated since it may be a password";
    }

    String commands = String.join(", ", command.getSubcommands().keySet());
    if (mistake instanceof UnmatchedArgumentException stray && !stray.isUnknownOption()) {
      return "There is no command '%s'; there are %s"
          .formatted(stray.getUnmatched().get(0), commands);
    }
    // Where no subcommand was named, any other mistake has a class or an argument of its own.
    boolean lacksCommand =
        !commands.isEmpty()
            && mistake.getClass() == ParameterException.class
            && mistake.getArgSpec() == null
            && !command.getParseResult().hasSubcommand();
    return lacksCommand ? "Name a command: " + commands : String.valueOf(mistake.getMessage());
  }

  private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed)
      throws Exception {
    Throwable cause = failure instanceof ExecutionException ? failure.getCause() : failure;
    if (!(cause instanceof SluiceException || cause instanceof SQLException)) {
      throw failure;
    }
    command
        .getErr()
        .println("sluice: " + String.valueOf(cause.getMessage()).replaceAll("\\s*\\R\\s*", " "));
    return ExitCode.SOFTWARE;
  }
}
