package io.sluice.tck;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * One step of a case.
 *
 * @param line where its first line stands in the file, counted from 1
 * @param arguments the words after the first on that line
 * @param body the lines after it
 */
record Block(Path file, int line, Kind kind, List<String> arguments, List<String> body) {
  static final String ROWS_SEPARATOR = "----";

  enum Kind {
    OK("ok", "", true),
    ERROR("error WORD...", ".+", true),
    OPEN("open NAME", "\\S+", true),
    EXPECT("expect NAME [unordered]", "\\S+( unordered)?", true),
    QUIET("quiet NAME", "\\S+", false),
    END("end NAME", "\\S+", false),
    QUERY("query [unordered]", "(unordered)?", true),
    PUBLISH("publish TOPIC [hex]", "\\S+( hex)?", true);

    final String usage;
    final Pattern arguments;
    final boolean hasBody;

    Kind(String usage, String arguments, boolean hasBody) {
      this.usage = usage;
      this.arguments = Pattern.compile(arguments);
      this.hasBody = hasBody;
    }

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The result set or topic that it is about. */
  String name() {
    return arguments.get(0);
  }

  /** Whether it ends in its optional word, {@code unordered} or {@code hex}. */
  boolean hasOption() {
    return arguments.size() == (kind == Kind.QUERY ? 1 : 2);
  }

  String sql() {
    return String.join(
        "\n", kind == Kind.QUERY ? body.subList(0, body.indexOf(ROWS_SEPARATOR)) : body);
  }

  /** The index in the body of the first expected row. */
  int firstRow() {
    return kind == Kind.QUERY ? body.indexOf(ROWS_SEPARATOR) + 1 : 0;
  }

  CaseFailure failure(String problem) {
    return new CaseFailure(file, line, problem);
  }

  CaseFailure mismatch(String expected, String actual) {
    return failure(contrast(expected, actual));
  }

  CaseFailure mismatchAt(int bodyIndex, String expected, String actual) {
    return new CaseFailure(file, line + 1 + bodyIndex, contrast(expected, actual));
  }

  private String contrast(String expected, String actual) {
    return "%s\n  expected: %s\n  actual:   %s"
        .formatted((kind.word() + " " + String.join(" ", arguments)).strip(), expected, actual);
  }
}
