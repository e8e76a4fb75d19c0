package io.sluice.engine.settings;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** A checked value for each {@link Setting}. Immutable. */
public final class Settings {
  public static final Settings DEFAULTS = new Settings(Map.of(), OptionalLong.empty(), false);

  private final Map<Setting, String> given;
  private final OptionalLong clockStart;
  private final boolean replacesConnectors;

  /** Read once, as each query asks for several. */
  private final Map<Setting, Long> numbers = new EnumMap<>(Setting.class);

  private Settings(
      Map<Setting, String> given, OptionalLong clockStart, boolean replacesConnectors) {
    this.clockStart = clockStart;
    this.replacesConnectors = replacesConnectors;
    this.given = Map.copyOf(given);
    for (Setting setting : Setting.values()) {
      if (setting.form() != Setting.Form.TEXT) {
        text(setting)
            .ifPresent(
                value -> parse(setting, value).ifPresent(number -> numbers.put(setting, number)));
      }
    }
  }

  public Settings with(Setting setting, String value) {
    if (setting.form() != Setting.Form.TEXT && parse(setting, value).orElse(0) <= 0) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "%s is '%s', but must be %s"
              .formatted(setting.flag(), value, setting.form().requirement()));
    }
    Map<Setting, String> changed = new HashMap<>(given);
    changed.put(setting, value);
    return new Settings(changed, clockStart, replacesConnectors);
  }

  /** These with a manual clock, which starts at so many epoch milliseconds. It has no flag. */
  public Settings withManualClock(long start) {
    return new Settings(given, OptionalLong.of(start), replacesConnectors);
  }

  /** These with all sources, sinks and lookup tables kept in memory. It has no flag. */
  public Settings withConnectorsReplaced() {
    return new Settings(given, clockStart, true);
  }

  /** Present if the clock is a manual one. */
  public OptionalLong clockStart() {
    return clockStart;
  }

  public boolean replacesConnectors() {
    return replacesConnectors;
  }

  public Optional<String> text(Setting setting) {
    return Optional.ofNullable(given.get(setting)).or(setting::defaultValue);
  }

  /** A count, a size in bytes or a duration in milliseconds, for a setting that has a value. */
  public long number(Setting setting) {
    return requireNonNull(numbers.get(setting));
  }

  /** Names a limit for an error message, as in {@code 64MiB (--max-unread-results)}. */
  public String describe(Setting setting) {
    return text(setting).orElseThrow() + " (" + setting.flag() + ")";
  }

  private static OptionalLong parse(Setting setting, String value) {
    return switch (setting.form()) {
      case SIZE -> Units.SIZE.parse(value);
      case DURATION -> Units.DURATION.parse(value);
      case COUNT ->
          value.matches("\\d{1,9}") ? OptionalLong.of(Long.parseLong(value)) : OptionalLong.empty();
      case TEXT -> throw new IllegalArgumentException(setting + " is not a number");
    };
  }
}
