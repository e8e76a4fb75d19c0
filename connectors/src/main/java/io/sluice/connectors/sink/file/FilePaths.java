package io.sluice.connectors.sink.file;

import io.sluice.connectors.client.file.FilesDirectory;
import io.sluice.connectors.spi.Template;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Says which file a row goes to. A value stays inside one name of the path. */
record FilePaths(FilesDirectory directory, String base, Template name) {
  private static final int LONGEST_NAME = 255;
  private static final int MOST_REMEMBERED = 10_000;

  /** For one thread. */
  Function<List<@Nullable Object>, Path> of(List<Field> columns) {
    Function<List<@Nullable Object>, String> names = name.addresses(columns, FilePaths::escape);
    if (name.isConstant()) {
      Path only = resolve(name.sample(""));
      return row -> only;
    }
    Map<String, Path> checked = new HashMap<>();
    return row -> {
      if (checked.size() > MOST_REMEMBERED) {
        checked.clear();
      }
      return checked.computeIfAbsent(names.apply(row), this::check);
    };
  }

  private Path resolve(String text) {
    return directory.root().resolve(base).resolve(text).normalize();
  }

  /** What is wrong with one row's file must not stop the rows of the others. */
  private Path check(String text) {
    Path path;
    try {
      path = resolve(text);
    } catch (InvalidPathException e) {
      throw refuse("this system cannot spell its name");
    }
    for (Path part : path) {
      if (part.toString().getBytes(StandardCharsets.UTF_8).length > LONGEST_NAME) {
        throw refuse("its name would be longer than " + LONGEST_NAME + " bytes");
      }
    }
    if (Files.isDirectory(path)) {
      throw refuse(directory.nameOf(path) + " is a directory");
    }
    for (Path above = path.getParent(); above != null; above = above.getParent()) {
      if (Files.isRegularFile(above)) {
        throw refuse(directory.nameOf(above) + " is no directory");
      }
    }
    Optional<String> objection = directory.privateFiles().objectionToRows(path, directory.root());
    if (objection.isPresent()) {
      throw refuse(objection.get());
    }
    return path;
  }

  private static String escape(String value) {
    if (value.isEmpty()) {
      throw refuse("a value for its name is empty");
    }
    String escaped =
        Template.percentEncode(
            value, letter -> !Character.isISOControl(letter) && "/\\:*?\"<>|".indexOf(letter) < 0);
    return escaped.startsWith(".") ? "%2E" + escaped.substring(1) : escaped;
  }

  private static SluiceException refuse(String reason) {
    return new SluiceException(ErrorCode.INVALID_VALUE, "It has no file: " + reason);
  }
}
