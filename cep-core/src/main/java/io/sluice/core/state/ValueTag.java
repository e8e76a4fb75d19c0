package io.sluice.core.state;

/** The byte that precedes a saved value. Saved state depends on these numbers. */
final class ValueTag {
  static final byte NULL = 0;
  static final byte BOOLEAN = 1;
  static final byte LONG = 2;
  static final byte DOUBLE = 3;
  static final byte DECIMAL = 4;
  static final byte TEXT = 5;
  static final byte BYTES = 6;
  static final byte LIST = 7;
  static final byte MAP = 8;

  static final byte LATIN_1_TEXT = 9;

  private ValueTag() {}
}
