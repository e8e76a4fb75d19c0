package io.sluice.planner.analysis;

import io.sluice.core.text.Units;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/**
 * What the hints of one query ask for. All but REPLAY hold for the whole query, wherever they
 * stand.
 */
final class QueryHints {
  private static final String REPLAY = "REPLAY";
  private static final String STATE_TTL = "STATE_TTL";
  private static final String EMIT_EVERY = "EMIT_EVERY";

  private static final String IGNORE_CASE = "IGNORE_CASE";

  private final Map<String, Long> durations = new HashMap<>();
  private boolean ignoresCase;

  /** Whether all spellings of a schemaless field's name are one field. */
  boolean ignoresCase() {
    return ignoresCase;
  }

  Optional<Long> stateTtl() {
    return Optional.ofNullable(durations.get(STATE_TTL));
  }

  Optional<Long> emitEvery() {
    return Optional.ofNullable(durations.get(EMIT_EVERY));
  }

  /** Reads the hints of a SELECT, and gives how much history its streams start from. */
  Optional<Long> read(@Nullable SqlNodeList hints) {
    Optional<Long> replay = Optional.empty();
    for (SqlNode node : hints == null ? List.<SqlNode>of() : hints) {
      if (!(node instanceof SqlHint hint)) {
        continue;
      }
      String name = nameOf(hint);
      if (name.equals(IGNORE_CASE)) {
        ignoresCase = true;
        continue;
      }
      long millis = durationOf(hint);
      if (name.equals(REPLAY)) {
        replay = Optional.of(millis);
      } else if (durations.computeIfAbsent(name, unused -> millis) != millis) {
        throw SqlNodes.invalid(
            hint, "a hint holds for the whole query, so it can have only one " + name);
      }
    }
    return replay;
  }

  /** Reads the hints after a stream's name, and gives how much history it starts from. */
  static Optional<Long> ofStream(SqlNodeList hints) {
    for (SqlNode hint : hints) {
      if (!nameOf((SqlHint) hint).equals(REPLAY)) {
        throw SqlNodes.invalid(
            hint, nameOf((SqlHint) hint) + " is a hint for the query, so it follows SELECT");
      }
    }
    return new QueryHints().read(hints);
  }

  private static String nameOf(SqlHint hint) {
    String name = hint.getName().toUpperCase(Locale.ROOT);
    if (!List.of(EMIT_EVERY, IGNORE_CASE, REPLAY, STATE_TTL).contains(name)) {
      throw SqlNodes.invalid(
          hint,
          "there is no hint %s; there are %s, %s, %s and %s"
              .formatted(hint.getName(), EMIT_EVERY, IGNORE_CASE, REPLAY, STATE_TTL));
    }
    return name;
  }

  private static long durationOf(SqlHint hint) {
    boolean oneValue =
        hint.getOptionFormat() == SqlHint.HintOptionFormat.LITERAL_LIST
            && hint.getOptionList().size() == 1;
    long millis = oneValue ? Units.DURATION.parse(hint.getOptionList().get(0)).orElse(0) : 0;
    if (millis <= 0) {
      throw SqlNodes.invalid(
          hint, nameOf(hint) + " takes one positive duration, as in " + nameOf(hint) + "('10s')");
    }
    return millis;
  }
}
