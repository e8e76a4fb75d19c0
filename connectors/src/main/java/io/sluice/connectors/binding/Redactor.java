package io.sluice.connectors.binding;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.secret.Addresses;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.support.Login;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes out of a connector's errors whatever readers may not see of its definition. Errors reach
 * every reader, and a library, a server or a plug-in may quote anything that it was given.
 */
final class Redactor {
  /** Work of a connector that may be interrupted. */
  @FunctionalInterface
  interface Work<T, E extends Exception> {
    T run() throws E;
  }

  /** Stands in for another exception, and prints as that would but for its secrets. */
  private static final class RedactedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    RedactedException(Throwable original, UnaryOperator<String> redaction, int mostCauses) {
      super(redaction.apply(original.toString()), causeOf(original, redaction, mostCauses));
      setStackTrace(original.getStackTrace());
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // The message begins with the original's class.
    public String toString() {
      return String.valueOf(getMessage());
    }
  }

  private static final int MOST_CAUSES = 8;

  /** Shorter texts occur by chance. */
  private static final int SHORTEST = 4;

  /** From this length on, a text is masked inside a longer word too. */
  private static final int DISTINCTIVE = 8;

  /** A run of letters and digits that is not the name of a parameter. */
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]++(?!=[^=&;])");

  /** Words that only spaces part. */
  private static final Pattern CLAUSE = Pattern.compile("[\\p{L}\\p{N}]++(?: [\\p{L}\\p{N}]++)*+");

  private final Options options;
  private final Environment environment;

  /** For each value that is hidden wholly or in part, what is shown in its place. */
  private final Map<String, String> hidden = new HashMap<>();

  private final List<String> visibleValues = new ArrayList<>();
  private final Set<String> visibleWords = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** The options are those of the definition, over those of its connection. */
  Redactor(Options options, Environment environment) {
    this.options = options;
    this.environment = environment;
    Map<String, String> given = options.given();
    for (Map.Entry<String, String> shown : options.shownToReaders()) {
      String value = requireNonNull(given.get(shown.getKey()));
      hide(value, shown.getValue());
      // A server repeats the path and query without the host.
      int path = shown.getValue().lastIndexOf("/" + Addresses.MASK);
      if (path > 0 && value.regionMatches(0, shown.getValue(), 0, path)) {
        hide(value.substring(path), "/" + Addresses.MASK);
      }
      visibleValues.add(shown.getValue());
      words(shown.getValue()).forEach(visibleWords::add);
    }
  }

  /** Runs a check of the definition. Its refusal keeps the addresses that it gives as examples. */
  <T> T defining(Supplier<T> check) {
    try {
      return check.get();
    } catch (SluiceException e) {
      throw redact(e, this::withoutValues);
    }
  }

  void checking(Runnable check) {
    defining(
        () -> {
          check.run();
          return true;
        });
  }

  <T, E extends Exception> T running(Work<T, E> work) throws E {
    try {
      return work.run();
    } catch (SluiceException e) {
      throw redact(e);
    } catch (RuntimeException e) {
      throw new RedactedException(e, this::redact, MOST_CAUSES);
    }
  }

  SluiceException redact(SluiceException failure) {
    return redact(failure, this::redact);
  }

  String redact(String message) {
    List<String> logins = logins();
    String text = message;
    for (String login : logins) {
      text = withoutClausesOf(text, login);
    }
    text = withoutValues(text);
    for (String login : logins) {
      text = replace(text, login, Addresses.MASK, false);
      text = withoutWords(text, login, false);
    }
    for (Map.Entry<String, String> value : hidden.entrySet()) {

      text = withoutWords(text, value.getKey(), !value.getValue().equals(Addresses.MASK));
    }
    return Addresses.maskAll(text);
  }

  /** For where a message was found. That is asked for each bad one, so this reads no file. */
  String redactPlace(String place) {
    return Addresses.maskAll(withoutValues(place));
  }

  private void hide(String value, String shown) {
    if (!value.equals(shown) && value.length() >= SHORTEST) {
      hidden.put(value, shown);
    }
  }

  private String withoutValues(String message) {
    String text = message;
    for (String value :
        hidden.keySet().stream().sorted(Comparator.comparing(String::length).reversed()).toList()) {
      text = replace(text, value, requireNonNull(hidden.get(value)), false);
    }
    return text;
  }

  /** A mask in the place of a plain word could be guessed from the words around it. */
  private String withoutClausesOf(String message, String login) {
    return login.chars().allMatch(Character::isLetter)
        ? CLAUSE
            .matcher(message)
            .replaceAll(
                clause ->
                    words(clause.group()).anyMatch(login::equals) && !visibleWords.contains(login)
                        ? Addresses.MASK
                        : "$0")
        : message;
  }

  private String withoutWords(String message, String value, boolean isAddress) {
    String text = message;
    for (String word : Stream.concat(words(value), words(Addresses.decode(value))).toList()) {
      if (word.length() >= SHORTEST && !visibleWords.contains(word)) {
        // A library may change the case. To mask a plain word in each case would give it away.
        boolean anyCase = isAddress || !word.chars().allMatch(Character::isLowerCase);
        text = replace(text, word, Addresses.MASK, anyCase);
      }
    }
    return text;
  }

  /** The password as it is now, which may be in a file, and as HTTP sends it. */
  private List<String> logins() {
    try {
      String password = Login.password(options, environment).orElse("");
      return Stream.concat(
              Stream.of(password),
              options.find(Login.USERNAME).map(user -> Login.basic(user, password)).stream())
          .filter(login -> !login.isEmpty())
          .toList();
    } catch (SluiceException unreadable) {
      return List.of();
    }
  }

  private static SluiceException redact(SluiceException failure, UnaryOperator<String> redaction) {
    SluiceException copy =
        new SluiceException(
            failure.code(),
            redaction.apply(failure.getMessage()),
            causeOf(failure, redaction, MOST_CAUSES));
    copy.setStackTrace(failure.getStackTrace());
    return copy;
  }

  /** Causes are redacted too, as a cluster reports whole traces. */
  private static @Nullable Throwable causeOf(
      Throwable failure, UnaryOperator<String> redaction, int most) {
    Throwable cause = failure.getCause();
    return cause == null || most == 0 ? null : new RedactedException(cause, redaction, most - 1);
  }

  private String replace(String text, String secret, String shown, boolean anyCase) {
    StringBuilder result = new StringBuilder();
    for (int at = 0; at < text.length(); ) {
      int end = at + secret.length();
      if (text.regionMatches(anyCase, at, secret, 0, secret.length())
          && (secret.length() >= DISTINCTIVE || !(isInWord(text, at - 1) || isInWord(text, end)))
          && !isInVisibleValue(text, at, end)) {
        result.append(shown);
        at = end;
      } else {
        result.append(text.charAt(at++));
      }
    }
    return result.toString();
  }

  /** As the user "postgres" is in "jdbc:postgresql://host". A mask there would give it away. */
  private boolean isInVisibleValue(String text, int from, int to) {
    return visibleValues.stream()
        .filter(value -> value.length() > to - from)
        .anyMatch(
            value ->
                IntStream.rangeClosed(to - value.length(), from)
                    .anyMatch(start -> text.startsWith(value, start)));
  }

  private static boolean isInWord(String text, int index) {
    return index >= 0 && index < text.length() && Character.isLetterOrDigit(text.charAt(index));
  }

  private static Stream<String> words(String text) {
    return WORD.matcher(text).results().map(MatchResult::group);
  }
}
