package io.sluice.gateway.cli;

import static java.util.Objects.requireNonNull;

import io.sluice.driver.connector.Connector;
import io.sluice.gateway.shell.ResultFormat;
import io.sluice.gateway.shell.Script;
import io.sluice.gateway.shell.Shell;
import io.sluice.gateway.shell.Target;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description = "Runs SQL from a prompt, from -e and -f, or from standard input.",
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100)
final class SqlCommand extends Subcommand implements Callable<Integer> {
  private static final String PASSWORD_VARIABLE = "SLUICE_PASSWORD";

  /** One {@code -e} or {@code -f}. As a group, they keep their order. */
  static final class Input {
    @Option(
        names = {"-e", "--execute"},
        paramLabel = "SQL",
        description = "Runs these statements.")
    @Nullable String sql;

    @Option(
        names = {"-f", "--file"},
        paramLabel = "FILE",
        description = "Runs the statements of this file; - for standard input.")
    @Nullable Path file;

    Script open() {
      if (file == null) {
        return Script.of(requireNonNull(sql));
      }
      return file.toString().equals("-") ? standardInput() : Script.of(file);
    }
  }

  @Parameters(arity = "0..1", paramLabel = "URL", description = "The same as --url.")
  @Nullable String positionalUrl;

  @Option(
      names = {"-u", "--url"},
      paramLabel = "URL",
      description = "A gateway's or an embedded JDBC URL. Default: jdbc:sluice://127.0.0.1:8765.")
  @Nullable String url;

  @Option(names = "--host", paramLabel = "HOST", description = "The gateway's host.")
  @Nullable String host;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      converter = Port.class,
      description = "The gateway's port.")
  @Nullable Integer port;

  @Option(
      names = {"-n", "--user"},
      paramLabel = "NAME",
      description = "Logs in. The password is $" + PASSWORD_VARIABLE + ", or is asked for.")
  @Nullable String user;

  @Option(
      names = {"--format", "--outputformat"},
      paramLabel = "FORMAT",
      description = "table, csv or json. Default: table.")
  ResultFormat format = ResultFormat.TABLE;

  @ArgGroup(multiplicity = "0..*")
  List<Input> inputs = new ArrayList<>();

  @Override
  @SuppressWarnings("SystemConsoleNull") // The main class makes it null on every JDK.
  public Integer call() {
    Target target = withLogin(new Target(chosenUrl()));
    List<Script> scripts = inputs.stream().map(Input::open).toList();
    if (scripts.isEmpty() && System.console() == null) {
      scripts = List.of(standardInput());
    }
    // Not System.out, which hides a closed pipe and a full disk.
    Writer out =
        new BufferedWriter(
            new OutputStreamWriter(
                new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8));
    PrintWriter errors = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
    return new Shell(target, format, out, errors).run(scripts);
  }

  private String chosenUrl() {
    List<String> urls = Stream.of(url, positionalUrl).filter(Objects::nonNull).toList();
    if (urls.size() + (host != null || port != null ? 1 : 0) > 1) {
      throw mistake("Name the gateway once: by a URL, or by --host and --port");
    }
    if (!urls.isEmpty()) {
      return urls.get(0);
    }
    String name = host == null ? "127.0.0.1" : host;
    return Connector.REMOTE_PREFIX
        + (name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name)
        + ":"
        + (port == null ? Port.GATEWAY : port);
  }

  private Target withLogin(Target given) {
    Target target = user == null ? given : given.with("user", user);
    if (!target.has("user") || target.has("password")) {
      return target;
    }
    String password = System.getenv(PASSWORD_VARIABLE);
    if (password == null) {
      password =
          Passwords.ask("Password: ")
              .orElseThrow(
                  () ->
                      mistake(
                          "There is no terminal to ask for the password. Set "
                              + PASSWORD_VARIABLE));
    }
    return target.with("password", password);
  }

  private static Script standardInput() {
    return Script.of("Standard input", System.in);
  }
}
