package io.sluice.planner.function;

import java.util.Arrays;

/**
 * What a function wants an argument to be. Calcite checks typed arguments; this says how to convert
 * one whose type is known only at run time, and one that Calcite's code needs in a special form.
 */
public enum Parameter {
  /** Whole numbers stay whole, and fractions are floats. */
  NUMBER('N'),
  FLOAT('F'),
  /** A length or position, which Calcite's functions take only as 32 bits. */
  INTEGER('I'),
  BIGINT('L'),
  STRING('S'),
  DATETIME('T'),
  ARRAY('A'),
  /** A value that is compared with, or added to, the elements of the first argument. */
  ELEMENT('E'),
  AS_IT_IS('-');

  private final char letter;

  Parameter(char letter) {
    this.letter = letter;
  }

  /** Reads one letter of a signature, whose last letter stands for all further arguments. */
  static Parameter of(String signature, int index) {
    char letter = signature.charAt(Math.min(index, signature.length() - 1));
    return Arrays.stream(values())
        .filter(value -> value.letter == letter)
        .findFirst()
        .orElseThrow();
  }
}
