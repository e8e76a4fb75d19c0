package io.sluice.planner.regex;

import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A pattern in the part of RE2's syntax that means the same to Java's own matcher, which is many
 * times faster while it need not backtrack far. That part is ASCII, with no flags, and repeats only
 * single characters.
 *
 * <p>The libraries do all matching. The pattern is read here only because neither shows its syntax
 * tree.
 *
 * @param literal text that every match holds; may be empty
 * @param lead the most UTF-16 units of a match before the literal, or {@link #UNBOUNDED}
 */
record PlainPattern(Pattern pattern, String literal, long lead) {
  static final long UNBOUNDED = Integer.MAX_VALUE;

  /** The regex must be one that RE2 accepts. */
  static Optional<PlainPattern> of(String regex) {
    return new Reader(regex).read();
  }

  private static final class Reader {
    private static final int LONGEST = 500;

    /** Choices can be tried without reading the text, where no budget would stop them. */
    private static final int MOST_CHOICES = 8;

    private static final String CLASS_ESCAPES = "dDwW";
    private static final String PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~";
    private static final int ANY_CHARACTER_WIDTH = 2;

    private final String regex;
    private final StringBuilder java = new StringBuilder();
    private int at;
    private int choices;
    private boolean plain = true;
    private boolean hasOuterChoice;
    private String literal = "";
    private long lead;

    Reader(String regex) {
      this.regex = regex;
    }

    Optional<PlainPattern> read() {
      if (regex.length() > LONGEST || !regex.chars().allMatch(c -> c >= ' ' && c <= '~')) {
        return Optional.empty();
      }
      alternatives(true);
      if (!plain || choices > MOST_CHOICES || at < regex.length()) {
        return Optional.empty();
      }
      Pattern pattern = Pattern.compile(java.toString(), Pattern.UNIX_LINES);
      return Optional.of(
          hasOuterChoice
              ? new PlainPattern(pattern, "", 0)
              : new PlainPattern(pattern, literal, lead));
    }

    /** Reads up to a closing bracket, and returns the widest match, as {@link #sequence} does. */
    private long alternatives(boolean outer) {
      long width = sequence(outer);
      while (plain && take("|")) {
        choices++;
        hasOuterChoice |= outer;
        width = Math.max(width, sequence(outer));
      }
      return width;
    }

    private long sequence(boolean outer) {
      long width = 0;
      StringBuilder run = new StringBuilder();
      while (plain && at < regex.length() && !isNext("|)")) {
        int character = literalCharacter();
        if (character >= 0 && !isNext("*+?{")) {
          run.append((char) character);
          width++;
          if (outer && run.length() > literal.length()) {
            literal = run.toString();
            lead = Math.min(width - run.length(), UNBOUNDED);
          }
        } else {
          run.setLength(0);
          width += character >= 0 ? repeated(1) : element();
        }
      }
      return width;
    }

    /** Reads a character that stands for itself, or else nothing and returns -1. */
    private int literalCharacter() {
      boolean escaped = isNext("\\");
      char character = regex.charAt(escaped ? at + 1 : at);
      if (escaped ? PUNCTUATION.indexOf(character) < 0 : isNext(".^$([]{}*+?")) {
        return -1;
      }
      copy(escaped ? 2 : 1);
      return character;
    }

    private long element() {
      if (take("(")) {
        return group();
      }
      if (take("^")) {
        return 0;
      }
      if (isNext("$")) {
        // Java's also matches before a final line break.
        at++;
        java.append("\\z");
        return 0;
      }
      if (take("[")) {
        characterClass();
      } else if (!take(".") && !classEscape()) {
        plain = false;
      }
      return repeated(ANY_CHARACTER_WIDTH);
    }

    private long group() {
      if (take("?")) {
        plain &= take(":");
      }
      long width = alternatives(false);
      plain &= take(")");
      if (take("?")) {
        choices++;
        take("?");
      }
      return width;
    }

    private void characterClass() {
      take("^");
      do {
        if (!classEscape()) {
          classCharacter();
          if (isNext("-") && !regex.startsWith("-]", at)) {
            copy(1);
            classCharacter();
          }
        }
        if (regex.startsWith("-]", at)) {
          at++;
          java.append("\\-");
        }
      } while (plain && !take("]"));
    }

    private void classCharacter() {
      if (isNext("\\")) {
        plain &= PUNCTUATION.indexOf(regex.charAt(at + 1)) >= 0;
        copy(2);
      } else if (at == regex.length() || isNext("[]-") || regex.startsWith("&&", at)) {
        plain = false;
      } else {
        copy(1);
      }
    }

    private boolean classEscape() {
      boolean found = isNext("\\") && CLASS_ESCAPES.indexOf(regex.charAt(at + 1)) >= 0;
      if (found) {
        copy(2);
      }
      return found;
    }

    /** Reads the quantifier after one character, if there is one. */
    private long repeated(long width) {
      long most = width;
      if (take("*") || take("+")) {
        most = UNBOUNDED;
      } else if (take("{")) {
        most = UNBOUNDED;
        plain &= count() && (!take(",") || isNext("}") || count()) && take("}");
      } else if (!take("?")) {
        return width;
      }
      take("?");
      return most;
    }

    /** To RE2, braces around a number with a leading zero are text. */
    private boolean count() {
      if (take("0")) {
        return true;
      }
      int from = at;
      while (isNext("0123456789")) {
        copy(1);
      }
      return at > from;
    }

    private boolean isNext(String characters) {
      return at < regex.length() && characters.indexOf(regex.charAt(at)) >= 0;
    }

    private boolean take(String character) {
      boolean found = isNext(character);
      if (found) {
        copy(1);
      }
      return found;
    }

    private void copy(int count) {
      java.append(regex, at, at + count);
      at += count;
    }
  }
}
