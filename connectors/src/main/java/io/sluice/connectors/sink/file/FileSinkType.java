package io.sluice.connectors.sink.file;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.sluice.connectors.client.file.FileOptions;
import io.sluice.connectors.client.file.FilesDirectory;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkContext;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.connectors.spi.Template;
import io.sluice.connectors.support.PayloadWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** {@code TYPE='file'}: appends a line for each row to a file inside {@code --files-dir}. */
public final class FileSinkType implements SinkType {

  /** By real path, so that the queries that write one file take turns. */
  private final LoadingCache<Path, Lock> locks =
      Caffeine.newBuilder().weakValues().build(path -> new ReentrantLock());

  @Override
  public String name() {
    return "file";
  }

  @Override
  public List<Option<?>> sinkOptions() {
    return List.of(DATASOURCE.visible(), FilesDirectory.PATH, FileOptions.FILE_TYPE);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return FileOptions.ALL;
  }

  @Override
  public Optional<String> defaultFormat(Options options) {
    return Optional.of(FileOptions.defaultFormat(options));
  }

  @Override
  public Sink define(SinkContext context) {
    Options options = context.options();
    FilesDirectory directory = FilesDirectory.of(options, context.environment());
    Template name = Template.ofAddress(options, DATASOURCE, options.get(DATASOURCE));
    Path path = directory.locate(options, name.sample("x"));
    if ((name.isConstant() && Files.isDirectory(path)) || options.get(DATASOURCE).endsWith("/")) {
      throw options.refuse(DATASOURCE, "it is a directory, and a sink writes one file");
    }
    if (!options.get(FileOptions.ENCODING).equals(StandardCharsets.UTF_8)) {
      throw options.refuse(FileOptions.ENCODING, "a sink writes UTF-8");
    }
    FilePaths paths = new FilePaths(directory, options.get(FilesDirectory.PATH), name);
    return new Sink() {
      @Override
      public void check(SinkRows rows) {
        var unused = paths.of(rows.columns());
      }

      @Override
      public Consumer<List<@Nullable Object>> rowCheck(SinkRows rows) {
        var path = paths.of(rows.columns());
        return row -> {
          var unused = path.apply(row);
        };
      }

      @Override
      public SinkWriter open(SinkRows rows) {
        return new PayloadWriter<>(
            rows.encoder(),
            paths.of(rows.columns()),
            new FileAppender(directory, locks::get, rows.intents(), LineFormat.of(rows.encoder())));
      }

      @Override
      public boolean repair(byte[] intent, IntentLog intents) throws InterruptedException {
        return new FileAppender(directory, locks::get, Optional.of(intents), LineFormat.PLAIN)
            .finish(intent)
            .isEmpty();
      }
    };
  }
}
