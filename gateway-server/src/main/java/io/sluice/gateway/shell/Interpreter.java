package io.sluice.gateway.shell;

import io.sluice.planner.SqlScript;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the statements and {@code !} commands of scripts, up to the first that fails. */
final class Interpreter implements AutoCloseable {
  private static final int MAX_NESTED_FILES = 16;

  /** Hears of each statement that succeeded. */
  interface Progress {
    void ran(String sql, StatementRunner.Outcome outcome, long millis);
  }

  private final Target target;
  private final ResultFormat format;
  private final Writer out;
  private final StatementRunner runner;
  private @Nullable Commands commands;
  private int nestedFiles;

  Interpreter(Target target, ResultFormat format, Writer out, PrintWriter errors)
      throws SQLException {
    this.target = target;
    this.format = format;
    this.out = out;
    this.runner = new StatementRunner(target, out, errors);
  }

  /** Where the editor's history is kept. */
  static Path home() {
    return Path.of(System.getProperty("user.home"), ".sluice");
  }

  /**
   * Runs a script.
   *
   * @throws SQLException with the place of the statement that failed
   * @throws IOException if the output cannot be written
   */
  void run(Script script, Progress progress) throws SQLException, IOException {
    SqlScript splitter = new SqlScript();
    for (int number = 1; !hasQuit(); number++) {
      String line = script.nextLine();
      if (splitter.isBetweenStatements() && Commands.isCommand(line)) {
        splitter.add("\n");
        runCommand(line, script.place(number), progress);
        continue;
      }
      for (SqlScript.Statement statement :
          line.isEmpty() ? splitter.finish().stream().toList() : splitter.add(line)) {
        runStatement(statement.sql(), script.place(statement.line()), progress);
      }
      if (line.isEmpty()) {
        return;
      }
    }
  }

  boolean hasQuit() {
    return commands != null && commands.isExit();
  }

  StatementRunner runner() {
    return runner;
  }

  /** Made on demand, since most scripts have no command. */
  Commands commands() throws IOException {
    if (commands == null) {
      System.setProperty(Commands.SQLLINE_BASE_DIR, home().toString());
      commands = new Commands(target, format, out);
    }
    return commands;
  }

  @Override
  public void close() throws SQLException {
    if (commands != null) {
      commands.close();
    }
    runner.close();
  }

  private void runStatement(String sql, String place, Progress progress)
      throws SQLException, IOException {
    StatementRunner.Style style =
        commands == null ? new StatementRunner.Style(format, 0, 0) : commands.style();
    long start = System.nanoTime();
    try {
      StatementRunner.Outcome outcome = runner.run(sql, style);
      progress.ran(sql, outcome, (System.nanoTime() - start) / 1_000_000);
    } catch (SQLException e) {
      throw new SQLException(place + e.getMessage(), e.getSQLState(), e);
    }
  }

  private void runCommand(String line, String place, Progress progress)
      throws SQLException, IOException {
    Optional<Path> file;
    try {
      file = commands().run(line);
    } catch (SQLException e) {
      throw new SQLException(place + e.getMessage(), e);
    }
    out.flush();
    if (file.isEmpty()) {
      return;
    }
    if (nestedFiles == MAX_NESTED_FILES) {
      throw new SQLException(
          place
              + "!run is nested more than %d deep. Does a file run itself?"
                  .formatted(MAX_NESTED_FILES));
    }
    nestedFiles++;
    try (Script nested = Script.of(file.get())) {
      run(nested, progress);
    } finally {
      nestedFiles--;
    }
  }
}
