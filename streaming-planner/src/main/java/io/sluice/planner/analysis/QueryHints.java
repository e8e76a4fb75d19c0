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

/** What the hints of one query ask for. A hint holds for the whole query, wherever it stands. */
final class QueryHints {
  private static final String STATE_TTL = "STATE_TTL";
  private static final String EMIT_EVERY = "EMIT_EVERY";

  private final Map<String, Long> durations = new HashMap<>();

  Optional<Long> stateTtl() {
    return Optional.ofNullable(durations.get(STATE_TTL));
  }

  Optional<Long> emitEvery() {
    return Optional.ofNullable(durations.get(EMIT_EVERY));
  }

  void read(@Nullable SqlNodeList hints) {
    for (SqlNode node : hints == null ? List.<SqlNode>of() : hints) {
      SqlHint hint = (SqlHint) node;
      String name = hint.getName().toUpperCase(Locale.ROOT);
      if (!name.equals(STATE_TTL) && !name.equals(EMIT_EVERY)) {
        throw SqlNodes.invalid(
            hint,
            "there is no hint %s; there are %s and %s"
                .formatted(hint.getName(), EMIT_EVERY, STATE_TTL));
      }
      boolean oneValue =
          hint.getOptionFormat() == SqlHint.HintOptionFormat.LITERAL_LIST
              && hint.getOptionList().size() == 1;
      long millis = oneValue ? Units.DURATION.parse(hint.getOptionList().get(0)).orElse(0) : 0;
      if (millis <= 0) {
        throw SqlNodes.invalid(
            hint, name + " takes one positive duration, as in " + name + "('10s')");
      }
      if (durations.computeIfAbsent(name, unused -> millis) != millis) {
        throw SqlNodes.invalid(
            hint, "a hint holds for the whole query, so it can have only one " + name);
      }
    }
  }
}
