package io.sluice.examples.plugin;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ScalarFunction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code FAHRENHEIT(celsius)} converts a temperature. */
public final class Fahrenheit implements ScalarFunction {
  private static final long serialVersionUID = 1;
  private static final double ABSOLUTE_ZERO = -273.15;

  @Override
  public String name() {
    return "fahrenheit";
  }

  @Override
  public List<DataType> parameterTypes() {
    return List.of(DataType.FLOAT);
  }

  @Override
  public DataType resultType() {
    return DataType.FLOAT;
  }

  @Override
  public @Nullable Object apply(List<@Nullable Object> arguments) {
    if (!(arguments.get(0) instanceof Double celsius)) {
      return null;
    }
    if (celsius < ABSOLUTE_ZERO) {
      throw new IllegalArgumentException(celsius + " is below absolute zero");
    }
    return celsius * 9 / 5 + 32;
  }
}
