package io.sluice.planner.analysis;

import io.sluice.core.text.Units;
import java.util.List;
import java.util.OptionalLong;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/** What the hints of one query ask for. A hint holds for the whole query, wherever it stands. */
final class QueryHints {
  private static final String STATE_TTL = "STATE_TTL";

  private OptionalLong stateTtl = OptionalLong.empty();

  OptionalLong stateTtl() {
    return stateTtl;
  }

  void read(@Nullable SqlNodeList hints) {
    for (SqlNode node : hints == null ? List.<SqlNode>of() : hints) {
      SqlHint hint = (SqlHint) node;
      if (!hint.getName().equalsIgnoreCase(STATE_TTL)) {
        throw SqlNodes.invalid(
            hint, "there is no hint " + hint.getName() + "; there is " + STATE_TTL);
      }
      boolean oneValue =
          hint.getOptionFormat() == SqlHint.HintOptionFormat.LITERAL_LIST
              && hint.getOptionList().size() == 1;
      OptionalLong ttl =
          oneValue ? Units.DURATION.parse(hint.getOptionList().get(0)) : OptionalLong.empty();
      if (ttl.orElse(0) <= 0) {
        throw SqlNodes.invalid(
            hint, STATE_TTL + " takes one positive duration, as in " + STATE_TTL + "('1h')");
      }
      if (stateTtl.isPresent() && !stateTtl.equals(ttl)) {
        throw SqlNodes.invalid(
            hint,
            "a query has one "
                + STATE_TTL
                + "; for a second, make a derived stream of the inner part");
      }
      stateTtl = ttl;
    }
  }
}
