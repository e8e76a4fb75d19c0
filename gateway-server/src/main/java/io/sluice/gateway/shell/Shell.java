package io.sluice.gateway.shell;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** One run of {@code sluice sql}. Only results go to {@code out}. */
public final class Shell {
  private static final int FAILED = 1;

  /** What a program that SIGPIPE ends would give. */
  private static final int PIPE_CLOSED = 141;

  private final Target target;
  private final ResultFormat format;
  private final Writer out;
  private final PrintWriter errors;

  public Shell(Target target, ResultFormat format, Writer out, PrintWriter errors) {
    this.target = target;
    this.format = format;
    this.out = out;
    this.errors = errors;
  }

  /** Runs the scripts, or with none reads statements at the terminal. Gives the exit status. */
  public int run(List<Script> scripts) {
    try (Interpreter interpreter = new Interpreter(target, format, out, errors)) {
      return runUntilStopped(interpreter, scripts);
    } catch (SQLException e) {
      errors.println("sluice: " + describe(e));
      return FAILED;
    } catch (IOException e) {
      if (isClosedPipe(e)) {
        return PIPE_CLOSED;
      }
      errors.println("sluice: Cannot write the output: " + e.getMessage());
      return FAILED;
    }
  }

  static String describe(SQLException failure) {
    String state = failure.getSQLState();
    return TerminalText.line(failure.getMessage())
        + (state == null ? "" : " (SQLState " + state + ")");
  }

  private int runUntilStopped(Interpreter interpreter, List<Script> scripts)
      throws SQLException, IOException {
    Runtime.getRuntime().addShutdownHook(new Thread(interpreter.runner()::stop, "sluice-stop"));
    try {
      if (scripts.isEmpty()) {
        errors.println("Connected to " + target);
        errors.println("End a statement with ';'. Ctrl-C stops a query; !help helps; !quit quits.");
        new Prompt(interpreter, errors).run();
      }
      for (Script script : scripts) {
        interpreter.run(script, (sql, outcome, millis) -> {});
      }
      return 0;
    } catch (SQLException e) {
      if (interpreter.runner().isStopped()) {
        // A signal is ending the JVM, and sets the status.
        return FAILED;
      }
      throw e;
    }
  }

  /**
   * Java gives no error number, only the system's words for it, in the user's language. So a pipe
   * is broken on purpose, to see whether it fails in the same way.
   */
  private static boolean isClosedPipe(IOException failure) {
    try {
      Pipe probe = Pipe.open();
      probe.source().close();
      try (Pipe.SinkChannel sink = probe.sink()) {
        sink.write(ByteBuffer.allocate(1));
      }
      return false;
    } catch (IOException closedPipe) {
      return Objects.equals(failure.getMessage(), closedPipe.getMessage());
    }
  }
}
