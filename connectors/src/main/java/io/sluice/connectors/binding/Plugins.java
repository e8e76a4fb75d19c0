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
final class Plugins {
  private final Map<String, SourceType> sources;
  private final Map<String, Format> formats;
  private final Map<String, TableType> tables;
  private final Map<String, SinkType> sinks;
  private final ClassLoader loader;

  Plugins(ClassLoader loader) {
    sources = load(SourceType.class, SourceType::name, loader);
    formats = load(Format.class, Format::name, loader);
    tables = load(TableType.class, TableType::name, loader);
    sinks = load(SinkType.class, SinkType::name, loader);
    this.loader = loader;
  }

  ClassLoader loader() {
    return loader;
  }

  /** By name, in any case. */
  Map<String, TableType> tables() {
    return tables;
  }

  /** By name, in any case. */
  Map<String, SourceType> sources() {
    return sources;
  }

  /** By name, in any case. */
  Map<String, Format> formats() {
    return formats;
  }

  /** By name, in any case. */
  Map<String, SinkType> sinks() {
    return sinks;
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
