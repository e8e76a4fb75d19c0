package io.sluice.gateway.client;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkContext;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.spi.Table;
import io.sluice.connectors.spi.TableContext;
import io.sluice.connectors.spi.TableType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/**
 * A source, a table and a sink of TYPE='talkative' that fail, and quote all that they were given.
 */
final class TalkativePlugin {
  private static final List<Option<?>> KEYS =
      List.of(Option.text("ACCOUNT", "Anything."), Option.text("REGION", "A place.").visible());

  private TalkativePlugin() {}

  /** The jar only names the classes, which the tests' own loader has. */
  static void install(Path config) throws IOException {
    Path jar = Files.createDirectories(config.resolve("plugins")).resolve("talkative.jar");
    try (JarOutputStream entries = new JarOutputStream(Files.newOutputStream(jar))) {
      for (Class<?> type : List.of(AsSource.class, AsTable.class, AsSink.class)) {
        entries.putNextEntry(
            new JarEntry("META-INF/services/" + type.getInterfaces()[0].getName()));
        entries.write(type.getName().getBytes(StandardCharsets.UTF_8));
      }
    }
  }

  public static final class AsSource implements SourceType {
    @Override
    public String name() {
      return "talkative";
    }

    @Override
    public List<Option<?>> streamOptions() {
      return KEYS;
    }

    @Override
    public Source define(Options options, Environment environment) {
      return (codec, listener) -> {
        throw new SluiceException(ErrorCode.SOURCE_UNAVAILABLE, "Talked of " + options.given());
      };
    }
  }

  public static final class AsTable implements TableType {
    @Override
    public String name() {
      return "talkative";
    }

    @Override
    public List<Option<?>> tableOptions() {
      return KEYS;
    }

    @Override
    public Table define(TableContext context) {
      return keyColumns -> {
        throw new IllegalStateException("Talked of " + context.options().given());
      };
    }
  }

  public static final class AsSink implements SinkType {
    @Override
    public String name() {
      return "talkative";
    }

    @Override
    public List<Option<?>> sinkOptions() {
      return KEYS;
    }

    @Override
    public Sink define(SinkContext context) {
      return rows ->
          new SinkWriter() {
            @Override
            public List<String> write(List<Change> changes) {
              return List.of("Talked of " + context.options().given());
            }

            @Override
            public void close() {}
          };
    }
  }
}
