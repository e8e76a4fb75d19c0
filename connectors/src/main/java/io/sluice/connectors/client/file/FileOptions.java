package io.sluice.connectors.client.file;

import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.support.Decompression;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The keys of a file connection, which sources and sinks may share. */
public final class FileOptions {
  /** eKuiper's kinds of file. */
  public enum FileType {
    JSON("json"),
    LINES("json"),
    CSV("delimited"),
    RAW("binary");

    private final String format;

    FileType(String format) {
      this.format = format;
    }
  }

  public static final Option<FileType> FILE_TYPE =
      Option.choice("FILE_TYPE", FileType.class, "Chooses the format, if FORMAT does not.");

  public static final Option<Boolean> FOLLOW =
      Option.flag("FOLLOW", "Whether to wait at the end for more.").withDefault("false");

  public static final Option<Charset> ENCODING =
      Option.of(
              "ENCODING",
              "a character set such as 'UTF-8', 'UTF-16' or 'windows-1252'",
              FileOptions::parseCharset,
              "The character set of the text.")
          .visible()
          .withDefault("UTF-8");

  public static final Option<Long> IGNORE_START_LINES =
      Option.number("IGNORE_START_LINES", 0, Long.MAX_VALUE, "How many lines to skip.")
          .visible()
          .withDefault("0");

  public static final List<Option<?>> ALL =
      List.of(FilesDirectory.PATH, FILE_TYPE, FOLLOW, ENCODING, IGNORE_START_LINES);

  private static final Pattern DELIMITED_NAME =
      Pattern.compile("\\.(csv|tsv|tab|psv)$", Pattern.CASE_INSENSITIVE);

  private FileOptions() {}

  public static String defaultFormat(Options options) {
    boolean delimited =
        DELIMITED_NAME
                .matcher(Decompression.unpackedName(options.get(SourceType.DATASOURCE)))
                .find()
            || options.shown().stream()
                .anyMatch(entry -> Set.of("DELIMITER", "HEADER").contains(entry.getKey()));
    return options.find(FILE_TYPE).orElse(delimited ? FileType.CSV : FileType.JSON).format;
  }

  private static Optional<Charset> parseCharset(String name) {
    try {
      return Optional.of(Charset.forName(name));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
