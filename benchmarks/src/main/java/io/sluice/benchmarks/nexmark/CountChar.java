package io.sluice.benchmarks.nexmark;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ScalarFunction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The user's function of q14, which Sluice finds as a service. */
public final class CountChar implements ScalarFunction {
  static final String NAME = "count_char";

  private static final long serialVersionUID = 1;

  /** How often the first character of {@code wanted} is in the text. */
  static long count(String text, String wanted) {
    long count = 0;
    char character = wanted.charAt(0);
    for (int index = 0; index < text.length(); index++) {
      count += text.charAt(index) == character ? 1 : 0;
    }
    return count;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<DataType> parameterTypes() {
    return List.of(DataType.STRING, DataType.STRING);
  }

  @Override
  public DataType resultType() {
    return DataType.BIGINT;
  }

  @Override
  public @Nullable Object apply(List<@Nullable Object> arguments) {
    return arguments.get(0) instanceof String text && arguments.get(1) instanceof String wanted
        ? count(text, wanted)
        : null;
  }
}
