package io.sluice.gateway.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jline.reader.impl.history.DefaultHistory;

/** A history that only its owner may read, and that keeps no line that may hold a password. */
final class SafeHistory extends DefaultHistory {
  private static final Pattern SECRET =
      Pattern.compile("(?i)pass_*w(or)?d|pwd|secret|token|authorization|://[^/\\s]*@");

  SafeHistory(Path file) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent());
    if (!Files.exists(file)) {
      Files.createFile(
          file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }
  }

  @Override
  public void add(Instant time, String line) {
    if (!SECRET.matcher(line).find()) {
      super.add(time, line);
    }
  }
}
