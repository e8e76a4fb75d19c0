package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.Options;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** One stream's or one sink's use of a format. */
record FormatUse(
    List<Field> declaredColumns,
    Options options,
    boolean readsFiles,
    Environment environment,
    Function<String, Optional<String>> schemas)
    implements FormatContext {
  @Override
  public boolean isStrict() {
    return options.get(StreamOptions.STRICT_VALIDATION);
  }

  @Override
  public Optional<String> schema(String name) {
    return schemas.apply(name);
  }

  @Override
  public boolean isMemory() {
    return options.get(StreamOptions.TYPE).equalsIgnoreCase(StreamOptions.MEMORY);
  }
}
