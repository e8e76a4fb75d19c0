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
  public static final Settings DEFAULTS = new Settings(Map.of());

  private final Map<Setting, String> given;

  /** Read once, as each query asks for several. */
  private final Map<Setting, Long> numbers = new EnumMap<>(Setting.class);

  private Settings(Map<Setting, String> given) {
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
    return new Settings(changed);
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
