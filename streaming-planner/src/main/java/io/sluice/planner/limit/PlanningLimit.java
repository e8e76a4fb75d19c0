package io.sluice.planner.limit;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.Locale;

/** The fixed limits on the size of a statement. */
public enum PlanningLimit {
  /** Planning holds up to about 700 bytes for a term. */
  TERMS(
      Math.max(100_000, 100_000 * Runtime.getRuntime().maxMemory() / (256 << 20)),
      "terms in a statement, with its views and WITH queries written out wherever they are named",
      "split it, put long lists in a table, or give the gateway more heap"),
  ALIAS_TERMS(20_000, "terms that the aliases of a SELECT stand for", "compute some in a subquery"),
  COLUMNS(10_000, "columns of a SELECT", "split it"),
  EXPRESSION_DEPTH(2_000, "levels of an expression", "put parts of a long chain in brackets"),
  ARGUMENTS(500, "arguments of a function", "nest several calls"),
  GROUPING_SETS(4_096, "grouping sets", "name those that you need with GROUPING SETS"),
  JOINS(150, "joins in a FROM", "join some of them in a subquery"),
  PLAN_DEPTH(320, "operators that feed each other", "keep a part in a materialized view");

  private final long most;
  private final String what;
  private final String advice;

  PlanningLimit(long most, String what, String advice) {
    this.most = most;
    this.what = what;
    this.advice = advice;
  }

  public long most() {
    return most;
  }

  public void check(long size) {
    if (size > most && Planning.isOfNewStatement()) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          String.format(Locale.ROOT, "The SQL passes the limit of %,d %s; %s", most, what, advice));
    }
  }
}
