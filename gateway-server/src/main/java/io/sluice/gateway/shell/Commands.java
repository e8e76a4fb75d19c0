package io.sluice.gateway.shell;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.output.WriterOutputStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jline.builtins.Completers.FileNameCompleter;
import org.jline.utils.AttributedString;
import org.jspecify.annotations.Nullable;
import sqlline.AbstractCommandHandler;
import sqlline.BuiltInProperty;
import sqlline.CommandHandler;
import sqlline.DispatchCallback;
import sqlline.OutputFormat;
import sqlline.SqlLine;
import sqlline.SqlLineOpts;

/**
 * Sqlline, for its line editor and those of its {@code !} commands that make sense here. It runs no
 * SQL: it could show no warning while it waits for a row, and its formats hold rows back.
 */
final class Commands extends SqlLine implements AutoCloseable {
  private static final Set<String> LOCAL =
      Set.of("history", "outputformat", "quit", "reset", "set");
  private static final Set<String> CONNECTED =
      Set.of("columns", "dbinfo", "describe", "rehash", "schemas", "tables", "typeinfo");

  private final Target target;
  private final Map<String, CommandHandler> builtIn = new HashMap<>();
  private @Nullable String failure;
  private @Nullable Path fileToRun;

  Commands(Target target, ResultFormat format, Writer out) throws IOException {
    this.target = target;
    setOutputStream(
        WriterOutputStream.builder().setWriter(out).setCharset(StandardCharsets.UTF_8).get());

    getCommandHandlers().forEach(handler -> builtIn.put(handler.getName(), handler));
    List<CommandHandler> handlers = new ArrayList<>(List.of(new Help(), new Run()));
    Stream.concat(LOCAL.stream(), CONNECTED.stream()).map(builtIn::get).forEach(handlers::add);
    updateCommandHandlers(handlers);

    Map<String, OutputFormat> formats = new TreeMap<>(getOutputFormats());
    formats.keySet().retainAll(Stream.of(ResultFormat.values()).map(Commands::nameOf).toList());
    updateOutputFormats(formats);

    SqlLineOpts options = getOpts();
    options.set(BuiltInProperty.OUTPUT_FORMAT, nameOf(format));
    options.set(BuiltInProperty.PROMPT, "sluice> ");
    options.set(BuiltInProperty.CONNECT_INTERACTION_MODE, "notAskCredentials");
    options.set(BuiltInProperty.ISOLATION, "TRANSACTION_READ_COMMITTED");
    options.set(BuiltInProperty.CSV_QUOTE_CHARACTER, '"');
    options.set(BuiltInProperty.ESCAPE_OUTPUT, true);
    options.set(BuiltInProperty.FAST_CONNECT, false);
    options.set(BuiltInProperty.FORCE, true);
    options.set(BuiltInProperty.MAX_WIDTH, Integer.MAX_VALUE);
    // It would add to what is pasted.
    options.set(BuiltInProperty.AUTO_PAIRING, false);
  }

  static boolean isCommand(String line) {
    return line.stripLeading().startsWith(COMMAND_PREFIX);
  }

  /** Runs a command, and gives the file that it asks to have run, if any. */
  Optional<Path> run(String line) throws SQLException {
    String command = line.strip().replaceFirst(";$", "");
    failure = null;
    fileToRun = null;
    if (CONNECTED.stream().anyMatch(name -> handler(name).matches(command.substring(1)) != null)) {
      connect();
    }
    if (failure == null) {
      runCommands(List.of(command), new DispatchCallback());
    }
    if (failure != null) {
      throw new SQLException(failure);
    }
    return Optional.ofNullable(fileToRun);
  }

  /** Gives sqlline a new connection of its own, from which it learns the names to complete. */
  void connect() {
    close();
    handler("connect")
        .execute("connect \"" + target.url().replace("\\", "\\\\") + "\"", new DispatchCallback());
  }

  StatementRunner.Style style() {
    SqlLineOpts options = getOpts();
    return new StatementRunner.Style(
        ResultFormat.valueOf(options.getOutputFormat().toUpperCase(Locale.ROOT)),
        Math.max(0, options.getRowLimit()),
        Math.max(0, options.getTimeout()));
  }

  @Override
  public boolean error(String message) {
    failure = failure == null ? message : failure;
    return false;
  }

  @Override
  public void handleException(Throwable thrown) {
    error(String.valueOf(ExceptionUtils.getRootCause(thrown).getMessage()));
  }

  /** Would repeat each command. */
  @Override
  public void info(AttributedString message) {}

  /** Would show the URL with its password. */
  @Override
  public void debug(String message) {}

  @Override
  public void close() {
    handler("closeall").execute("closeall", new DispatchCallback());
  }

  private CommandHandler handler(String name) {
    return requireNonNull(builtIn.get(name));
  }

  private static String nameOf(ResultFormat format) {
    return format.name().toLowerCase(Locale.ROOT);
  }

  /** Sqlline's own tells of much that is left out here. */
  private final class Help extends AbstractCommandHandler {
    Help() {
      super(Commands.this, new String[] {"help", "?"}, "Print the commands", List.of());
    }

    @Override
    public void execute(String line, DispatchCallback callback) {
      output(
          """
          A statement ends with ';'. Ctrl-C stops a query, and Tab completes a name.
          !tables, !schemas        List what can be queried
          !columns NAME            List the columns of a stream or table
          !outputformat FORMAT     Print results as table, csv or json
          !set rowLimit N          End each result after N rows; 0 for no limit
          !set timeout SECONDS     Fail a statement that takes longer; 0 for no limit
          !run FILE                Run the statements of a file
          !history                 List earlier input
          !rehash                  Read anew the names that Tab completes
          !quit                    Leave, as Ctrl-D does\
          """);
    }
  }

  private final class Run extends AbstractCommandHandler {
    Run() {
      super(
          Commands.this,
          new String[] {"run"},
          "Run the statements of a file",
          List.of(new FileNameCompleter()));
    }

    @Override
    public void execute(String line, DispatchCallback callback) {
      String[] words = split(line, " ", 0);
      if (words.length == 2) {
        fileToRun = Path.of(words[1]);
      } else {
        error("Write !run FILE, with quotes around a name that has spaces");
      }
    }
  }
}
