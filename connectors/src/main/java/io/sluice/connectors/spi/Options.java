package io.sluice.connectors.spi;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Spelling;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A checked {@code WITH (...)} list. Every refusal is an {@code INVALID_DEFINITION}. */
public final class Options {
  /** In a value that is wrong: a login with no scheme, or what a missing quote has swallowed. */
  private static final Pattern STRAY_PASSWORD =
      Pattern.compile("(?is)^(?!jdbc:)([^/:@]*:)(?!//).*(?=@)|(,\\s*password\\s*=).*");

  private record Given(Option<?> option, String text) {}

  private final List<Given> given;

  private Options(List<Given> given) {
    this.given = List.copyOf(given);
  }

  /** Checks that each key is known and given once, and that its value meets its requirement. */
  public static Options of(
      List<Map.Entry<String, String>> entries, Collection<? extends Option<?>> known) {
    List<Given> given = new ArrayList<>();
    for (Map.Entry<String, String> entry : entries) {
      String key = entry.getKey();
      Option<?> option =
          known.stream()
              .filter(candidate -> candidate.isNamed(key))
              .findFirst()
              .orElseThrow(() -> unknown(key, known));
      if (given.stream().anyMatch(earlier -> earlier.option().isNamed(option.name()))) {
        throw invalid("The key " + option.name() + " is given twice; keep one");
      }
      parse(option, entry.getValue());
      given.add(new Given(option, entry.getValue()));
    }
    return new Options(given);
  }

  /** The given value, or else the default; refuses the definition when there is neither. */
  public <T> T get(Option<T> option) {
    return find(option)
        .orElseThrow(
            () -> invalid("The key " + option.name() + " is required. " + option.description()));
  }

  /** The given value, or else the default. */
  public <T> Optional<T> find(Option<T> option) {
    return text(option).or(option::defaultText).map(text -> parse(option, text));
  }

  public boolean isGiven(Option<?> option) {
    return text(option).isPresent();
  }

  /**
   * The error to throw for a value that is wrong in its context.
   *
   * @param reason says what is required, as in "it must name a column"
   */
  public SluiceException refuse(Option<?> option, String reason) {
    // The key as it was declared for this list says how much of it may be shown.
    return givenFor(option)
        .or(() -> option.defaultText().map(text -> new Given(option, text)))
        .map(entry -> refusal(entry.option(), entry.text(), reason))
        .orElseGet(() -> invalid("The key " + option.name() + " is missing: " + reason));
  }

  /** These options, and those of the base that they do not give. */
  public Options over(Options base) {
    List<Given> merged = new ArrayList<>(given);
    base.given.stream().filter(other -> !isGiven(other.option())).forEach(merged::add);
    return new Options(merged);
  }

  /** What was given, under the declared names and with its secrets. */
  public Map<String, String> given() {
    Map<String, String> texts = new TreeMap<>();
    given.forEach(entry -> texts.put(entry.option().name(), entry.text()));
    return texts;
  }

  /** What was given, in order, under the declared names and with secrets masked. */
  public List<Map.Entry<String, String>> shown() {
    return given.stream()
        .map(entry -> Map.entry(entry.option().name(), entry.option().show(entry.text())))
        .toList();
  }

  /** As {@link #shown}, with no more than a user who is not an admin may see. */
  public List<Map.Entry<String, String>> shownToReaders() {
    return given.stream()
        .map(entry -> Map.entry(entry.option().name(), entry.option().showToReaders(entry.text())))
        .toList();
  }

  /** The list as SQL spells it, without the brackets and with secrets masked. */
  @Override
  public String toString() {
    return shown().stream()
        .map(entry -> entry.getKey() + "='" + entry.getValue().replace("'", "''") + "'")
        .collect(Collectors.joining(", "));
  }

  private Optional<String> text(Option<?> option) {
    return givenFor(option).map(Given::text);
  }

  private Optional<Given> givenFor(Option<?> option) {
    return given.stream().filter(entry -> entry.option().isNamed(option.name())).findFirst();
  }

  private static <T> T parse(Option<T> option, String text) {
    return option
        .parse(text)
        .orElseThrow(() -> refusal(option, text, "it must be " + option.requirement()));
  }

  // Readers see this too, as the reason why a stored definition no longer works.
  private static SluiceException refusal(Option<?> option, String text, String reason) {
    String shown = STRAY_PASSWORD.matcher(option.showToReaders(text)).replaceFirst("$1$2******");
    return invalid(option.name() + "='" + shown + "' is refused: " + reason);
  }

  // The value is left out, since the key may be a mistyped PASSWORD.
  private static SluiceException unknown(String key, Collection<? extends Option<?>> known) {
    List<String> names = known.stream().map(option -> option.name()).toList();
    String hint = Spelling.nearest(key, names).map(name -> "; the nearest is " + name).orElse("");
    if (!names.isEmpty() && Spelling.similar(key, names).isEmpty()) {
      hint += ", and the keys here are " + String.join(", ", new TreeSet<>(names));
    }
    return invalid("Unknown key " + key + hint);
  }

  private static SluiceException invalid(String message) {
    return new SluiceException(ErrorCode.INVALID_DEFINITION, message);
  }
}
