package io.sluice.connectors.file;

import java.io.IOException;
import java.nio.file.Path;

/** The directory that files must stay inside, links included. */
record FilesDirectory(Path root) {
  FilesDirectory {
    root = root.toAbsolutePath().normalize();
  }

  /** Whether the path is inside as far as can be told now, when it need not exist. */
  boolean mayHold(Path path) {
    try {
      return path.toRealPath().startsWith(root.toRealPath());
    } catch (IOException notThere) {
      return path.startsWith(root);
    }
  }

  /** The path without links. */
  Path resolve(Path path) throws IOException {
    Path real = path.toRealPath();
    if (!real.startsWith(root.toRealPath())) {
      throw new IOException("it leads outside --files-dir, where files must be");
    }
    return real;
  }

  /** The path as a user would write it. */
  String nameOf(Path path) {
    return root.relativize(path).toString();
  }
}
