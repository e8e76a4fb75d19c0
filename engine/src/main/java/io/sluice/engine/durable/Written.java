package io.sluice.engine.durable;

/**
 * Which entries' rows a standing query has given to its target.
 *
 * @param skipThrough the last entry whose rows are left out, as an earlier definition stands for
 *     them. The first rows of views have numbers below those of all entries.
 * @param last no later entry has given a row
 */
public record Written(long skipThrough, long last) {
  static final Written NOTHING = through(Long.MIN_VALUE);

  static Written through(long entry) {
    return new Written(entry, entry);
  }
}
