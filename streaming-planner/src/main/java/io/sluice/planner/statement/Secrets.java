package io.sluice.planner.statement;

import java.util.regex.Pattern;

/** Tells which SQL text must not be repeated in an error, a log or a history. */
public final class Secrets {
  private static final Pattern SIGN =
      Pattern.compile(
          "(?i)pass_*w(or)?d|pwd|secret|token|authorization|api[_-]?key|://[^/\\s]{0,999}@"
              + "|create\\s++(or\\s++replace\\s++)?connection");

  private Secrets() {}

  /** Judged by words alone, since text with a mistake in it has no structure to go by. */
  public static boolean mayBeIn(String text) {
    return SIGN.matcher(text).find();
  }
}
