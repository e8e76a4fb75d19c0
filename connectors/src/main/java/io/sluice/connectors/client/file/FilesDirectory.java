package io.sluice.connectors.client.file;

import io.sluice.connectors.secret.PrivateFiles;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.support.ConfigFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;

/** The directory that files must stay inside, links included, less the gateway's own files. */
public record FilesDirectory(Path root, PrivateFiles privateFiles) {
  public static final Option<String> PATH =
      Option.text("PATH", "The directory inside --files-dir that DATASOURCE starts from.")
          .visible()
          .withDefault("");

  public FilesDirectory {
    root = root.toAbsolutePath().normalize();
  }

  public FilesDirectory(Path root, Optional<Path> dataDirectory) {
    this(root, new PrivateFiles(dataDirectory, Optional.empty()));
  }

  public static FilesDirectory of(Options options, Environment environment) {
    options.get(SourceType.DATASOURCE);
    return new FilesDirectory(
        environment
            .filesDirectory()
            // Nothing says where a gateway would keep them, so any path may be right.
            .or(() -> Optional.of(Path.of("/")).filter(unused -> environment.replacesConnectors()))
            .orElseThrow(
                () ->
                    options.refuse(
                        SourceType.DATASOURCE,
                        "files are read and written only inside --files-dir, which is not set;"
                            + " start the server with it, or add filesDir to an embedded URL")),
        ConfigFiles.privateFiles(environment));
  }

  /** The path that a definition names. */
  public Path locate(Options options) {
    return locate(options, options.get(SourceType.DATASOURCE));
  }

  /** As {@link #locate(Options)}, for a name that stands for its DATASOURCE. */
  public Path locate(Options options, String name) {
    Path path;
    try {
      path = root.resolve(options.get(PATH)).resolve(name).normalize();
    } catch (InvalidPathException e) {
      throw options.refuse(SourceType.DATASOURCE, "it must be the path of a file");
    }
    if (!mayHold(path)) {
      throw options.refuse(SourceType.DATASOURCE, "it is outside --files-dir, where files must be");
    }
    Optional<String> objection = privateFiles.objectionToRows(path, root);
    if (objection.isPresent()) {
      throw options.refuse(SourceType.DATASOURCE, objection.get());
    }
    return path;
  }

  private void requireNotPrivate(Path path) throws IOException {
    Optional<String> objection = privateFiles.objectionToRows(path, root);
    if (objection.isPresent()) {
      throw new IOException(objection.get());
    }
  }

  /** Whether the path is inside as far as can be told now, when it need not exist. */
  private boolean mayHold(Path path) {
    try {
      return path.toRealPath().startsWith(root.toRealPath());
    } catch (IOException notThere) {
      Path parent = path.getParent();
      return path.startsWith(root) && (path.equals(root) || parent == null || mayHold(parent));
    }
  }

  /** As {@link #prepare(Path)}, for a path as a user has written it. */
  public Path prepare(String name) throws IOException {
    Path path = root.resolve(name).normalize();
    if (!mayHold(path)) {
      throw new IOException("it is outside --files-dir, where files must be");
    }
    return prepare(path);
  }

  /** The path without links, for a file that need not exist. Makes the directories on its way. */
  public Path prepare(Path path) throws IOException {
    Path parent = path.getParent();
    if (Files.isSymbolicLink(path) && !Files.exists(path)) {
      throw new IOException("it is a link to nothing, which might lead outside --files-dir");
    }
    if (parent == null || path.equals(root) || Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      return resolve(path);
    }
    requireNotPrivate(path);
    return resolve(Files.createDirectories(prepare(parent))).resolve(path.getFileName());
  }

  /** The path without links. */
  public Path resolve(Path path) throws IOException {
    Path real = path.toRealPath();
    if (!real.startsWith(root.toRealPath())) {
      throw new IOException("it leads outside --files-dir, where files must be");
    }
    requireNotPrivate(real);
    return real;
  }

  /** The path as a user would write it. */
  public String nameOf(Path path) {
    return root.relativize(path).toString();
  }
}
