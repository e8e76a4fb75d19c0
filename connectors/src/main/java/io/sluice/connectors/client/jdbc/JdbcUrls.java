package io.sluice.connectors.client.jdbc;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the passwords in JDBC URLs, and the forms by which a URL would make a driver run code. */
final class JdbcUrls {
  static final String MASK = "******";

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

  private JdbcUrls() {}

  static String mask(String url) {
    String masked = url;
    for (Pattern password : PASSWORDS) {
      masked = password.matcher(masked).replaceAll("$1" + MASK);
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
}
