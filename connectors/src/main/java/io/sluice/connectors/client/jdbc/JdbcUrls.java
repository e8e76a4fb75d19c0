package io.sluice.connectors.client.jdbc;

import io.sluice.connectors.secret.Addresses;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the passwords and paths in JDBC URLs, and the forms that would make a driver run code. */
final class JdbcUrls {

  private static final String SECRET_NAME =
      "[\\w.-]{0,60}(?:password|passwd|pwd|secret|token)\\w{0,60} *= *";

  /** Each matches what stands before a password, and then the password. */
  private static final List<Pattern> PASSWORDS =
      Stream.of(
              "([?&]" + SECRET_NAME + ")([^&]+)",
              "([;:] *" + SECRET_NAME + ")(\\{(?:[^}]|}})*+}|[^;]+)",
              "([(,] *" + SECRET_NAME + ")([^,)]+)",
              "(//[^/:@;?]*:)(?!\\d+[/;?])(.+)(?=@)",
              "(^jdbc:oracle:\\w+:[^/@]+/)(.+)(?=@)")
          .map(pattern -> Pattern.compile(pattern, Pattern.CASE_INSENSITIVE | Pattern.DOTALL))
          .toList();

  private static final Pattern PARAMETER = Pattern.compile("[?&;:(,]([^?&;:(,=/]*+)=");
  private static final Pattern UNSAFE_PARAMETER =
      Pattern.compile(
          "^init(sql)?$|script|class|factory|plugin|interceptor|listener|callback|verifier|handler"
              + "|provider|transform|serializ|engine|strategy|extension|jndi|jaas|infile|^datatype\\.|^logger|(log|trace)_?(file|dir)|(create|restore|recovery)from|[%\\\\]|[^"
              + " -~]",
          Pattern.CASE_INSENSITIVE);

  // H2 runs its settings as SQL, where a backslash begins a statement and a bracket a call.
  private static final Pattern UNSAFE_FORM =
      Pattern.compile(
          "^jdbc:(calcite|avatica|sluice:(?!//)|sqlite::resource:|h2:.*(\\\\|;.*\\())|[:@](ldaps?|rmi|jndi):",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  private static final Pattern BEFORE_PATH = Pattern.compile("[:=@(,]\\s*+(?://localhost(?=/))?");
  private static final List<String> AFTER_PATH = List.of("\\z", "\\?", ";", "[?;&#,)!]");
  private static final Pattern IN_MEMORY = Pattern.compile("(?i)^jdbc:\\w+:mem(?:ory)?:[^;?]*");

  /** The name of a user or a schema may well be that of the data directory too. */
  private static final Pattern WORD_VALUE = Pattern.compile("=[\\w-]++(?=[&;]|\\z)");

  private static final int LONGEST_PATH = 4_096;

  private JdbcUrls() {}

  static String mask(String url) {
    String masked = url;
    for (Pattern password : PASSWORDS) {
      masked = password.matcher(masked).replaceAll("$1" + Addresses.MASK);
    }
    return masked;
  }

  static List<String> passwords(String url) {
    return PASSWORDS.stream()
        .flatMap(password -> password.matcher(url).results())
        .map(match -> match.group(2))
        .toList();
  }

  /** Why the URL must not reach a driver. */
  static Optional<String> objection(String url) {
    if (UNSAFE_FORM.matcher(url).find()) {
      return Optional.of("this form of URL can load classes or run scripts, which SQL may not do");
    }
    // The whole URL is judged, since a driver may see a parameter where the mask sees a password.
    return PARAMETER
        .matcher(url)
        .results()
        .map(match -> match.group(1).strip())
        .filter(name -> UNSAFE_PARAMETER.matcher(name).find())
        .findFirst()
        .map(name -> mask(url).contains(name) ? "its parameter " + name : "a part of its password")
        .map(
            part ->
                part
                    + " may load a class, run a script or touch a file, which SQL may not do;"
                    + " remove it");
  }

  /** Whatever a driver might take for a path. Each has its own syntax, so this errs on more. */
  static Set<Path> paths(String url) {
    Set<Path> paths = new LinkedHashSet<>();
    for (String spelling : List.of(url, Addresses.decode(url))) {
      String text = IN_MEMORY.matcher(spelling).replaceFirst("");
      for (Matcher start = BEFORE_PATH.matcher(text); start.find(); ) {
        if (WORD_VALUE.matcher(text).region(start.start(), text.length()).lookingAt()) {
          continue;
        }
        String rest =
            text.substring(start.end(), Math.min(text.length(), start.end() + LONGEST_PATH));
        AFTER_PATH.forEach(end -> path(rest.split(end, 2)[0].strip()).ifPresent(paths::add));
      }
    }
    return paths;
  }

  private static Optional<Path> path(String text) {
    try {
      String home = System.getProperty("user.home");
      return Optional.of(Path.of(text.startsWith("~") ? home + text.substring(1) : text));
    } catch (InvalidPathException e) {
      return Optional.empty();
    }
  }
}
