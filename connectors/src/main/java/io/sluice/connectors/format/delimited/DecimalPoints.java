package io.sluice.connectors.format.delimited;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds numbers such as 1.500, which are unclear in a file whose other numbers have commas. */
final class DecimalPoints {
  static final DecimalPoints TRUSTED = new DecimalPoints(null);

  private final @Nullable Pattern unclear;

  private DecimalPoints(@Nullable Pattern unclear) {
    this.unclear = unclear;
  }

  /** Judges a file by its first rows. */
  static DecimalPoints of(List<String> rows, char delimiter) {
    Pattern withComma = cell("[\\d.]+,\\d+", delimiter);
    return rows.stream().anyMatch(withComma.asPredicate())
        ? new DecimalPoints(cell("[1-9]\\d{0,2}\\.\\d{3}", delimiter))
        : TRUSTED;
  }

  Optional<String> findUnclear(String row) {
    return unclear == null
        ? Optional.empty()
        : unclear.matcher(row).results().map(match -> match.group(1)).findFirst();
  }

  private static Pattern cell(String number, char delimiter) {
    String separator = Pattern.quote(String.valueOf(delimiter));
    return Pattern.compile(
        "(?:^|" + separator + ")[ \"]?(-?" + number + ")[ \"]?(?:$|" + separator + ")");
  }
}
