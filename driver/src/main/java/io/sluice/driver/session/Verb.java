package io.sluice.driver.session;

import io.sluice.driver.protocol.Request;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the driver must know of a request before the gateway has read it. */
enum Verb {
  BEGIN,
  COMMIT,
  ROLLBACK,
  ACKNOWLEDGE,

  /** Any other SQL that is to run. */
  STATEMENT,

  /** An append, or a request that only asks. */
  NONE;

  private static final Pattern FIRST_WORD =
      Pattern.compile(
          "(?:\\s++|(?:--|//)[^\\r\\n]*+|/\\*(?>.*?\\*/))*+"
              + "(?:(BEGIN|START)|(COMMIT)|(ROLLBACK)|(ACKNOWLEDGE))\\b",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  static Verb of(Request request) {
    if (request instanceof Request.Execute execute) {
      return of(execute.sql());
    }
    if (request instanceof Request.ExecuteBatch batch) {
      return of(batch.sql());
    }
    if (request instanceof Request.EndTransaction end) {
      return end.commit() ? COMMIT : ROLLBACK;
    }
    return NONE;
  }

  boolean endsTransaction() {
    return this == COMMIT || this == ROLLBACK;
  }

  private static Verb of(String sql) {
    // SELECT and INSERT are spared the pattern.
    if (sql.regionMatches(true, 0, "SE", 0, 2) || sql.regionMatches(true, 0, "I", 0, 1)) {
      return STATEMENT;
    }
    Matcher word = FIRST_WORD.matcher(sql);
    if (!word.lookingAt()) {
      return STATEMENT;
    }
    if (word.start(1) >= 0) {
      return BEGIN;
    }
    return word.start(2) >= 0 ? COMMIT : word.start(3) >= 0 ? ROLLBACK : ACKNOWLEDGE;
  }
}
