package io.sluice.gateway.shell;

import io.sluice.core.spi.SluiceException;
import io.sluice.driver.error.SqlState;
import io.sluice.planner.SqlScript;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.LineReaderImpl;
import org.jline.terminal.Terminal;
import sqlline.SqlLineParser;

/** Reads statements at a terminal until the user quits. Ctrl-C ends a query, or clears the line. */
final class Prompt {
  private static final Pattern DEFINITION = Pattern.compile("(?i)CREATE|ALTER|DROP");

  private final Interpreter interpreter;
  private final Commands commands;
  private final PrintWriter errors;

  Prompt(Interpreter interpreter, PrintWriter errors) throws IOException {
    this.interpreter = interpreter;
    this.commands = interpreter.commands();
    this.errors = errors;
  }

  void run() throws IOException {
    SafeHistory history = new SafeHistory(Path.of(commands.getOpts().getHistoryFile()));
    LineReaderImpl editor = (LineReaderImpl) commands.getConsoleReader(null, history);
    editor.setHistory(history);
    editor.setCompleter(withoutSuffixes(editor.getCompleter()));
    editor.setParser(endingWithStatements());
    editor.setVariable(LineReader.SECONDARY_PROMPT_PATTERN, "%P > ");
    // A pasted tab is white space, and asks for no completion.
    editor.setOpt(LineReader.Option.INSERT_TAB);
    commands.connect();
    try (Terminal terminal = editor.getTerminal()) {
      terminal.handle(Terminal.Signal.INT, signal -> interpreter.runner().cancel());
      for (Terminal.Signal signal : List.of(Terminal.Signal.WINCH, Terminal.Signal.CONT)) {
        terminal.handle(signal, Terminal.SignalHandler.SIG_IGN);
      }
      terminal.handle(Terminal.Signal.TSTP, Terminal.SignalHandler.SIG_DFL);
      while (!interpreter.hasQuit()) {
        try {
          run(editor.readLine(commands.getPromptHandler().getPrompt().toAnsi(terminal)));
        } catch (UserInterruptException e) {
          // The line is dropped.
        } catch (EndOfFileException e) {
          return;
        }
      }
    }
  }

  private void run(String text) throws IOException {
    try {
      interpreter.run(
          Script.of(isBareCommand(text) ? "!" + text.strip().toLowerCase(Locale.ROOT) : text),
          this::report);
    } catch (SQLException e) {
      boolean cancelled = SqlState.CANCELLED.code().equals(e.getSQLState());
      errors.println(cancelled ? TerminalText.line(e.getMessage()) : "Error: " + Shell.describe(e));
    } catch (SluiceException e) {
      errors.println("Error: " + TerminalText.line(e.getMessage()));
    }
  }

  private void report(String sql, StatementRunner.Outcome outcome, long millis) {
    String what = "OK";
    if (outcome.gaveRows() || outcome.count() > 0) {
      what =
          outcome.count()
              + (outcome.count() == 1 ? " row " : " rows ")
              + (outcome.gaveRows() ? "selected" : "affected");
    }
    errors.printf(Locale.ROOT, "%s (%.3f seconds)%n", what, millis / 1000.0);
    if (DEFINITION.matcher(sql).lookingAt()) {
      commands.connect();
    }
  }

  /** Sqlline names a suffix that it does not write, for which the editor would delete a letter. */
  private static Completer withoutSuffixes(Completer sqlline) {
    return (editor, line, candidates) -> {
      sqlline.complete(editor, line, candidates);
      candidates.replaceAll(
          each ->
              new Candidate(
                  each.value(),
                  each.displ(),
                  each.group(),
                  each.descr(),
                  null,
                  each.key(),
                  each.complete()));
    };
  }

  private static boolean isBareCommand(String text) {
    return text.strip().matches("(?i)(help|quit|exit);?");
  }

  /** Sqlline's own parser takes a backslash for an escape, and waits for brackets to match. */
  private Parser endingWithStatements() {
    return new SqlLineParser(commands) {
      @Override
      public ParsedLine parse(String text, int cursor, ParseContext context) {
        if (context == ParseContext.COMPLETE) {
          return super.parse(text, cursor, context);
        }
        SqlScript script = new SqlScript();
        script.add(text);
        if (!script.isBetweenStatements() && !Commands.isCommand(text) && !isBareCommand(text)) {
          throw new EOFError(-1, -1, "A statement ends with a semicolon");
        }
        return new DefaultParser().parse(text, cursor, ParseContext.COMPLETE);
      }
    };
  }
}
