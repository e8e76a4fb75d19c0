package io.sluice.gateway.cli;

import io.sluice.connectors.secret.PrivateFiles;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Engine;
import io.sluice.planner.SqlScript;
import io.sluice.planner.statement.Secrets;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The statements of an {@code --init} file. */
record InitScript(Path file, List<String> statements) {
  private static final int QUOTED_LENGTH = 40;

  static InitScript read(Path file) {
    PrivateFiles.addOwn(file);
    try {
      return new InitScript(
          file, SqlScript.split(Files.readString(file).replaceFirst("^\uFEFF", "")));
    } catch (IOException | SluiceException e) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE, "Cannot read --init " + file + ": " + explain(e), e);
    }
  }

  /** Runs the statements in order, up to the first that fails. */
  void runOn(Engine engine) {
    for (int index = 0; index < statements.size(); index++) {
      String sql = statements.get(index);
      try {
        if (!engine.describe(sql).columns().isEmpty()) {
          throw new SluiceException(
              ErrorCode.INVALID_QUERY,
              "It gives rows, which nobody would read. Run it from a client instead");
        }
        engine.executeBatch(sql, List.of(List.of()));
      } catch (SluiceException e) {
        throw new SluiceException(
            e.code(),
            "%s, statement %d (%s): %s".formatted(file, index + 1, beginning(sql), e.getMessage()),
            e);
      }
    }
  }

  private static String beginning(String sql) {
    String shown =
        Secrets.mayBeIn(sql) ? sql.split("(?i)[^\\w\\s]|\\bWITH\\b|\\bPASSWORD", 2)[0] : sql;
    String line = shown.strip().replaceAll("\\s+", " ");
    return line.length() <= QUOTED_LENGTH ? line : line.substring(0, QUOTED_LENGTH) + "...";
  }

  private static @Nullable String explain(Exception failure) {
    if (failure instanceof NoSuchFileException) {
      return "there is no such file";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission is denied";
    }
    return failure instanceof CharacterCodingException
        ? "it is not UTF-8. Save it as UTF-8"
        : failure.getMessage();
  }
}
