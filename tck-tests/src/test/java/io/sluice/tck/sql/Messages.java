package io.sluice.tck.sql;

import java.sql.SQLException;
import java.util.regex.Pattern;

/** Tells a message written for users from one that leaks the product's insides. */
final class Messages {
  private static final Pattern LEAK =
      Pattern.compile(
          "\\b(java|org|com|io)\\.[a-z0-9]+\\.[a-zA-Z]|[a-z](Exception|Error)\\b|\\bSql[A-Z]|\\bRex[A-Z]|(^|:"
              + " )null\\b|cannot be planned|[Ii]nternal error|(?<!EXPR)\\$\\d");

  private static final Pattern NO_ADVICE =
      Pattern.compile(
          "(did not expect [^;]*|ends too soon|; expected )$|illegal"
              + " context|conformance|<[A-Z_]+>");

  private Messages() {}

  /** Whether a syntax error says only what is wrong, or says it in the grammar's terms. */
  static boolean lacksAdvice(SQLException failure) {
    return "42601".equals(failure.getSQLState()) && NO_ADVICE.matcher(failure.getMessage()).find();
  }

  static boolean isClean(String message) {
    return message != null && !message.isBlank() && !LEAK.matcher(message).find();
  }

  static boolean isClean(SQLException failure) {
    String state = failure.getSQLState();
    return state != null
        && state.length() == 5
        && !state.equals("XX000")
        && isClean(failure.getMessage());
  }
}
