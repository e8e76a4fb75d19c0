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
  /** A document or a path, which may be any value as its text. */
  JSON_TEXT('J'),
  /** What JSON is written of. */
  JSON_VALUE('V'),
  BYTEA('B'),
  DATETIME('T'),
  ARRAY('A'),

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
          case STRING, JSON_TEXT -> DataType.STRING;
          case BYTEA -> DataType.BYTEA;
          case DATETIME -> DataType.DATETIME;
          case ARRAY -> DataType.array(DataType.ANY);
          case NUMBER, JSON_VALUE, AS_IT_IS -> null;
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
