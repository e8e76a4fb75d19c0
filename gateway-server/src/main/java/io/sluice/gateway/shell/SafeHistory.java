package io.sluice.gateway.shell;

import io.sluice.connectors.secret.Addresses;
import io.sluice.planner.statement.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jline.reader.impl.history.DefaultHistory;

/** A history that only its owner may read, and that keeps no line that may hold a password. */
final class SafeHistory extends DefaultHistory {
  private static final Pattern DEFINITION = Pattern.compile("(?i)\\b(CREATE|ALTER)\\b");

  SafeHistory(Path file) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent());
    if (!Files.exists(file)) {
      Files.createFile(
          file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }
  }

  @Override
  public void add(Instant time, String line) {
    if (!Secrets.mayBeIn(line) && !definesAnAddress(line)) {
      super.add(time, line);
    }
  }

  /** A webhook's secret is its path, which no word gives away. */
  private static boolean definesAnAddress(String line) {
    return DEFINITION.matcher(line).find() && !Addresses.maskAll(line).equals(line);
  }
}
