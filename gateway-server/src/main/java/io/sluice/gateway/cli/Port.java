package io.sluice.gateway.cli;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a flag's value as a TCP port. */
final class Port implements ITypeConverter<Integer> {
  static final int ANY = 0;
  static final int GATEWAY = 8765;

  private static final int HIGHEST = 65_535;

  @Override
  public Integer convert(String text) {
    if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > HIGHEST) {
      throw new TypeConversionException("'%s' is not a port from 0 to %d".formatted(text, HIGHEST));
    }
    return Integer.valueOf(text);
  }
}
