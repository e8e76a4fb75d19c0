package io.sluice.connectors.file;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceType;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** {@code TYPE='file'}: reads a file, or the files of a directory, inside {@code --files-dir}. */
public final class FileSourceType implements SourceType {
  /** eKuiper's kinds of file. */
  enum FileType {
    JSON("json"),
    LINES("json"),
    CSV("delimited"),
    RAW("binary");

    private final String format;

    FileType(String format) {
      this.format = format;
    }
  }

  static final Option<FileType> FILE_TYPE =
      Option.choice("FILE_TYPE", FileType.class, "Chooses the format, if FORMAT does not.");
  private static final Option<Boolean> FOLLOW =
      Option.flag("FOLLOW", "Whether to wait at the end for more.").withDefault("false");
  static final Option<Charset> ENCODING =
      Option.of(
              "ENCODING",
              "a character set such as 'UTF-8', 'UTF-16' or 'windows-1252'",
              FileSourceType::parseCharset,
              "The character set of the text.")
          .withDefault("UTF-8");
  private static final Option<Long> IGNORE_START_LINES =
      Option.number("IGNORE_START_LINES", 0, Long.MAX_VALUE, "How many lines to skip.")
          .withDefault("0");

  private static final List<Option<?>> OPTIONS =
      List.of(FilesDirectory.PATH, FILE_TYPE, FOLLOW, ENCODING, IGNORE_START_LINES);
  private static final Pattern DELIMITED_NAME =
      Pattern.compile("\\.(csv|tsv|tab|psv)$", Pattern.CASE_INSENSITIVE);

  @Override
  public String name() {
    return "file";
  }

  @Override
  public List<Option<?>> streamOptions() {
    return OPTIONS;
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return OPTIONS;
  }

  @Override
  public String defaultFormat(Options options) {
    boolean delimited =
        DELIMITED_NAME.matcher(options.get(DATASOURCE)).find()
            || options.shown().stream()
                .anyMatch(entry -> Set.of("DELIMITER", "HEADER").contains(entry.getKey()));
    return options.find(FILE_TYPE).orElse(delimited ? FileType.CSV : FileType.JSON).format;
  }

  @Override
  public Source define(Options options, Environment environment) {
    FilesDirectory directory = FilesDirectory.of(options, environment);
    return new FileSource(
        directory,
        directory.locate(options),
        options.get(FOLLOW),
        new TextOptions(options.get(ENCODING), options.get(IGNORE_START_LINES)),
        environment);
  }

  private static Optional<Charset> parseCharset(String name) {
    try {
      return Optional.of(Charset.forName(name));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
