package io.sluice.connectors.support;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Splitter;

/** The ways of cutting a file that are not particular to one format. */
public final class Splitters {
  private Splitters() {}

  public static Splitter wholeFile(Environment environment) {
    int enough = (int) Math.min(environment.maxMessageSize() + 1L, Integer.MAX_VALUE);
    return input -> input.emit(input.bytes().readNBytes(enough), 1);
  }

  /** Each line that is not blank. */
  public static Splitter lines(Environment environment) {
    return input -> {
      Characters text = new Characters(input.text());
      while (text.peek() != Characters.END) {
        long number = text.line();
        String line = text.readLine(environment.maxMessageSize());
        if (line != null && !line.isBlank()) {
          input.emit(line, number);
        }
      }
    };
  }
}
