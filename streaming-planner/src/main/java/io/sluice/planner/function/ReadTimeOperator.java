package io.sluice.planner.function;

import io.sluice.core.convert.Times;
import io.sluice.core.convert.TimestampPattern;
import io.sluice.core.spi.DataType;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a value as a DATETIME as a stream does, by its format, unit and zone. */
public final class ReadTimeOperator extends ResolvedOperator {
  private final Times times;

  public ReadTimeOperator(Times times) {
    super(nameOf(times), returning(DataType.DATETIME));
    this.times = times;
  }

  public Times times() {
    return times;
  }

  private static String nameOf(Times times) {
    TimestampPattern pattern = times.pattern();
    return Stream.of(pattern == null ? null : pattern.text(), times.givenUnit(), times.zone())
        .filter(Objects::nonNull)
        .map(String::valueOf)
        .collect(Collectors.joining(", ", "READ_TIME[", "]"));
  }
}
