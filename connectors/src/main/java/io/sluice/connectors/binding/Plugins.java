package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.spi.TableType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.Collections;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Function;

/** The types of source, sink and table, and the formats, that a class loader offers. */
record Plugins(
    Map<String, SourceType> sources,
    Map<String, Format> formats,
    Map<String, TableType> tables,
    Map<String, SinkType> sinks,
    ClassLoader loader) {

  Plugins(ClassLoader loader) {
    this(
        load(SourceType.class, SourceType::name, loader),
        load(Format.class, Format::name, loader),
        load(TableType.class, TableType::name, loader),
        load(SinkType.class, SinkType::name, loader),
        loader);
  }

  private static <T> Map<String, T> load(
      Class<T> service, Function<T, String> naming, ClassLoader loader) {
    Map<String, T> found = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    try {
      for (T plugin : ServiceLoader.load(service, loader)) {
        T earlier = found.putIfAbsent(naming.apply(plugin), plugin);
        if (earlier != null) {
          throw new SluiceException(
              ErrorCode.INVALID_DEFINITION,
              "Both %s and %s are named '%s'; remove or rename one"
                  .formatted(
                      earlier.getClass().getName(),
                      plugin.getClass().getName(),
                      naming.apply(plugin)));
        }
      }
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION, "A plug-in cannot be loaded: " + e.getMessage(), e);
    }
    return Collections.unmodifiableMap(found);
  }
}
