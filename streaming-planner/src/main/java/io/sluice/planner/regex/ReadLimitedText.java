package io.sluice.planner.regex;

import io.sluice.core.work.YieldPoint;

/**
 * Text that stops a matcher which reads too much of it. So does a surrogate, since Java's matcher
 * may begin a match between the two halves of a character.
 */
final class ReadLimitedText implements CharSequence {
  private static final long READS_PER_CHARACTER = 16;

  /** A mask. */
  private static final long READS_BETWEEN_YIELDS = (1 << 20) - 1;

  /** The matcher has had its share. */
  static final class Exhausted extends RuntimeException {
    private static final long serialVersionUID = 1;

    Exhausted() {
      super(null, null, false, false);
    }
  }

  private String text = "";
  private long readsLeft;

  void set(String newText) {
    text = newText;
    readsLeft = READS_PER_CHARACTER * (newText.length() + 1L);
  }

  @Override
  public char charAt(int index) {
    char character = text.charAt(index);
    if (--readsLeft < 0 || Character.isSurrogate(character)) {
      throw new Exhausted();
    }
    if ((readsLeft & READS_BETWEEN_YIELDS) == 0) {
      YieldPoint.current().pass();
    }
    return character;
  }

  @Override
  public int length() {
    return text.length();
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return text.substring(start, end);
  }

  @Override
  public String toString() {
    return text;
  }
}
