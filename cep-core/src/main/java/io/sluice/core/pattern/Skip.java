package io.sluice.core.pattern;

import java.io.Serializable;
import java.util.List;

/**
 * Where the search goes on after a match.
 *
 * @param variables those whose first or last row is meant
 * @param text the clause as SQL spells it
 */
public record Skip(Target target, List<Integer> variables, String text) implements Serializable {
  /** The row at which the next match may start. */
  public enum Target {
    PAST_LAST_ROW,
    NEXT_ROW,
    FIRST,
    LAST
  }
}
