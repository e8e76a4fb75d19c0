package io.sluice.gateway.login;

import io.sluice.connectors.secret.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The users as their file has them now. Once the file has been seen, a login is required for good:
 * losing the file locks everyone out, and never lets everyone in.
 */
public final class UserDirectory {
  public static final UserDirectory NONE = new UserDirectory(null);

  private static final Logger LOG = LoggerFactory.getLogger(UserDirectory.class);

  /** What tells one version of the file from the next. */
  private record Stamp(@Nullable Object fileKey, FileTime modified, long size) {}

  private final @Nullable UsersFile file;
  private @Nullable Stamp stamp;
  private @Nullable Map<String, User> users;
  private @Nullable String lastProblem;

  private UserDirectory(@Nullable UsersFile file) {
    this.file = file;
    if (file != null) {
      PrivateFiles.addOwn(file.path());
    }
  }

  /** Of a file that must be there and have no fault. */
  public static UserDirectory of(UsersFile file) {
    UserDirectory directory = new UserDirectory(file);
    directory.users = file.users().stream().collect(Collectors.toMap(User::name, user -> user));
    return directory;
  }

  /** Of a file that may be made later. */
  public static UserDirectory onceThereIs(UsersFile file) {
    return isAbsent(file) ? new UserDirectory(file) : of(file);
  }

  /** The users by name; empty while nobody has to log in. */
  public synchronized Optional<Map<String, User>> current() {
    if (file != null && (users != null || !isAbsent(file))) {
      refresh(file);
    }
    return Optional.ofNullable(users);
  }

  private void refresh(UsersFile source) {
    String problem = null;
    try {
      BasicFileAttributes now = Files.readAttributes(source.path(), BasicFileAttributes.class);
      Stamp latest = new Stamp(now.fileKey(), now.lastModifiedTime(), now.size());
      if (latest.equals(stamp)) {
        return;
      }
      UsersFile.Contents contents = source.read();
      users = contents.users();
      stamp = latest;
      if (!contents.faultyLines().isEmpty()) {
        problem = source.describeFaults(contents) + ". The other lines are in force";
      }
    } catch (IOException e) {
      users = Map.of();
      stamp = null;
      problem = source.describe("read", e) + ". Until then nobody can log in";
    }
    if (problem != null && !problem.equals(lastProblem)) {
      LOG.warn(problem);
    }
    lastProblem = problem;
  }

  /** A file that cannot be looked at, or a link to nowhere, is not absent. */
  private static boolean isAbsent(UsersFile file) {
    return Files.notExists(file.path(), LinkOption.NOFOLLOW_LINKS);
  }
}
