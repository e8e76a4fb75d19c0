package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import java.util.Arrays;
import java.util.Optional;

/**
 * What a function wants an argument to be. Calcite checks typed arguments; this says how to convert
 * one whose type is known only at run time, and one that Calcite's code needs in a special form.
 */
public enum ArgumentType {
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

  ArgumentType(char letter) {
    this.letter = letter;
  }

  /** What a value whose type is known only at run time is converted to, if that is one type. */
  public Optional<DataType> type() {
    return Optional.ofNullable(
        switch (this) {
          case FLOAT -> DataType.FLOAT;
          case INTEGER -> DataType.INTEGER;
          case BIGINT -> DataType.BIGINT;
          case STRING -> DataType.STRING;
          case DATETIME -> DataType.DATETIME;
          case ARRAY -> DataType.array(DataType.ANY);
          case NUMBER, ELEMENT, AS_IT_IS -> null;
        });
  }

  /** Reads one letter of a signature, whose last letter stands for all further arguments. */
  static ArgumentType of(String signature, int index) {
    char letter = signature.charAt(Math.min(index, signature.length() - 1));
    return Arrays.stream(values())
        .filter(value -> value.letter == letter)
        .findFirst()
        .orElseThrow();
  }
}
