package io.sluice.connectors.spi;

import io.sluice.connectors.secret.Addresses;
import io.sluice.core.text.Units;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A key of a {@code WITH (...)} list: its name, type, default and description, declared once.
 *
 * <p>Only an admin sees its value, unless it is a flag, a choice or a duration, or is declared
 * {@link #visible} or an {@link #address}. The rest is masked in errors too.
 *
 * @param <T> the type of its value
 */
public final class Option<T> {
  private static final String MASK = Addresses.MASK;
  private static final Pattern PASSWORD_IN_URL = Pattern.compile("^(\\w+://[^/:@]*:).*@");

  /** How much of a value those see who are not admins. */
  private enum Exposure {
    NONE,
    HOST,
    AS_ADMINS
  }

  private record Masking(UnaryOperator<String> forAdmins, Exposure forReaders) {
    static final Masking DEFAULT = new Masking(Option::maskLogin, Exposure.NONE);
    static final Masking SECRET = new Masking(text -> MASK, Exposure.NONE);
  }

  private final String name;
  private final List<String> otherNames;
  private final String requirement;
  private final Function<String, Optional<T>> parser;
  private final String description;
  private final @Nullable String defaultText;
  private final Masking masking;

  private Option(
      String name,
      List<String> otherNames,
      String requirement,
      Function<String, Optional<T>> parser,
      String description,
      @Nullable String defaultText,
      Masking masking) {
    this.name = name;
    this.otherNames = otherNames;
    this.requirement = requirement;
    this.parser = parser;
    this.description = description;
    this.defaultText = defaultText;
    this.masking = masking;
  }

  /**
   * An option of any type.
   *
   * @param requirement completes "it must be ..."
   * @param parser gives nothing for text that does not meet the requirement
   */
  public static <T> Option<T> of(
      String name, String requirement, Function<String, Optional<T>> parser, String description) {
    return new Option<>(name, List.of(), requirement, parser, description, null, Masking.DEFAULT);
  }

  public static Option<String> text(String name, String description) {
    return of(name, "text", Optional::of, description);
  }

  /** Text that is masked wherever it is shown. */
  public static Option<String> secret(String name, String description) {
    return new Option<>(name, List.of(), "text", Optional::of, description, null, Masking.SECRET);
  }

  public static Option<Boolean> flag(String name, String description) {
    return of(name, "true or false", text -> match(text, List.of(true, false)), description)
        .visible();
  }

  /** One of an enum's constants, in any case. */
  public static <E extends Enum<E>> Option<E> choice(
      String name, Class<E> choices, String description) {
    List<E> constants = List.of(choices.getEnumConstants());
    String requirement =
        constants.stream()
            .map(constant -> constant.toString().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(", ", "one of ", ""));
    return of(name, requirement, text -> match(text, constants), description).visible();
  }

  public static Option<Long> number(String name, long least, long most, String description) {
    String range =
        most == Long.MAX_VALUE ? "of at least " + least : "from " + least + " to " + most;
    return of(
        name,
        "a whole number " + range,
        text ->
            Optional.of(text.strip())
                .filter(digits -> digits.matches("-?\\d{1,18}"))
                .map(Long::valueOf)
                .filter(number -> number >= least && number <= most),
        description);
  }

  /** A duration such as {@code 500ms}, which may be negative. */
  public static Option<Duration> duration(String name, String description) {
    return of(
            name,
            "a duration such as '500ms', '5s', '10m', '2h' or '1d'",
            text -> Units.DURATION.parse(text).stream().mapToObj(Duration::ofMillis).findFirst(),
            description)
        .visible();
  }

  /** This option with a default, written as a user would write it. */
  public Option<T> withDefault(String text) {
    return new Option<>(name, otherNames, requirement, parser, description, text, masking);
  }

  /** This option for only the values that pass the test, with the requirement that says so. */
  public Option<T> where(Predicate<T> test, String narrowerRequirement) {
    return new Option<>(
        name,
        otherNames,
        narrowerRequirement,
        text -> parser.apply(text).filter(test),
        description,
        defaultText,
        masking);
  }

  /** This option for text that may hold a secret, which the function hides from admins too. */
  public Option<T> maskedBy(UnaryOperator<String> hideSecrets) {
    return with(new Masking(hideSecrets, masking.forReaders()));
  }

  /** This option for a value that any user may see. */
  public Option<T> visible() {
    return with(new Masking(masking.forAdmins(), Exposure.AS_ADMINS));
  }

  /**
   * This option for a URL or a {@code host:port}, of which any user may see the scheme and host.
   */
  public Option<T> address() {
    return with(new Masking(masking.forAdmins(), Exposure.HOST));
  }

  /** This option under further names. It is shown under its first. */
  public Option<T> alsoNamed(String... names) {
    return new Option<>(
        name, List.of(names), requirement, parser, description, defaultText, masking);
  }

  /** An option like this one under another name alone. */
  public Option<T> named(String other) {
    return new Option<>(other, List.of(), requirement, parser, description, defaultText, masking);
  }

  public String name() {
    return name;
  }

  public String description() {
    return description;
  }

  /** Whether the key spells this option's name, ignoring case and underscores. */
  public boolean isNamed(String key) {
    return spells(key, name) || otherNames.stream().anyMatch(other -> spells(key, other));
  }

  private static boolean spells(String key, String name) {
    return key.replace("_", "").equalsIgnoreCase(name.replace("_", ""));
  }

  String requirement() {
    return requirement;
  }

  Optional<String> defaultText() {
    return Optional.ofNullable(defaultText);
  }

  Optional<T> parse(String text) {
    return parser.apply(text);
  }

  String show(String text) {
    return masking.forAdmins().apply(text);
  }

  String showToReaders(String text) {
    return switch (masking.forReaders()) {
      case NONE -> MASK;
      case HOST -> Addresses.mask(text);
      case AS_ADMINS -> show(text);
    };
  }

  private Option<T> with(Masking other) {
    return new Option<>(name, otherNames, requirement, parser, description, defaultText, other);
  }

  private static String maskLogin(String text) {
    return PASSWORD_IN_URL.matcher(text).replaceFirst("$1" + MASK + "@");
  }

  private static <T> Optional<T> match(String text, List<T> choices) {
    return choices.stream()
        .filter(choice -> choice.toString().equalsIgnoreCase(text.strip()))
        .findFirst();
  }
}
