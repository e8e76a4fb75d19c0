package io.sluice.connectors.source.file;

import io.sluice.connectors.client.file.FileOptions;
import io.sluice.connectors.client.file.FilesDirectory;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.support.Decompression;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code TYPE='file'}: reads a file, or the files of a directory, inside {@code --files-dir}. */
public final class FileSourceType implements SourceType {

  @Override
  public String name() {
    return "file";
  }

  @Override
  public List<Option<?>> streamOptions() {
    return Stream.concat(Stream.of(DATASOURCE.visible()), FileOptions.ALL.stream()).toList();
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return FileOptions.ALL;
  }

  @Override
  public String defaultFormat(Options options) {
    return FileOptions.defaultFormat(options);
  }

  @Override
  public Source define(Options options, Environment environment) {
    FilesDirectory directory = FilesDirectory.of(options, environment);
    Optional<Decompression> decompression = options.find(Decompression.OPTION);
    if (options.get(FileOptions.FOLLOW)
        && decompression.orElseGet(() -> Decompression.ofFile(options.get(DATASOURCE)))
            != Decompression.NONE) {
      throw options.refuse(
          FileOptions.FOLLOW, "a compressed file cannot be read while it is written");
    }
    return new FileSource(
        directory,
        directory.locate(options),
        options.get(FileOptions.FOLLOW),
        decompression,
        new TextOptions(
            options.get(FileOptions.ENCODING), options.get(FileOptions.IGNORE_START_LINES)),
        environment);
  }
}
