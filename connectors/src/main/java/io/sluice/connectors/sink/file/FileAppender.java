package io.sluice.connectors.sink.file;

import io.sluice.connectors.client.file.FilesDirectory;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.connectors.support.Payload;
import io.sluice.connectors.support.PayloadWriter;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;

/**
 * Appends lines to files, each once. It opens a file for each write, so that it may be rotated, and
 * holds the file's lock from choosing the place until the lines are there.
 */
final class FileAppender implements PayloadWriter.Transport<Path> {
  /** How often a write finds its file changed by another program before it pauses. */
  private static final int MOST_PLACINGS = 8;

  private final FilesDirectory directory;
  private final Function<Path, Lock> locks;
  private final Optional<IntentLog> intents;
  private final LineFormat format;

  // A retry goes on with the files that the last try has not written.
  private List<Payload<Path>> attempted = List.of();
  private final List<Append> left = new ArrayList<>();
  private boolean isFinishing;

  /** The file that an error is about. */
  private Path current;

  FileAppender(
      FilesDirectory directory,
      Function<Path, Lock> locks,
      Optional<IntentLog> intents,
      LineFormat format) {
    this.directory = directory;
    this.locks = locks;
    this.intents = intents;
    this.format = format;
    this.current = directory.root();
  }

  @Override
  public List<String> send(List<Payload<Path>> payloads) throws InterruptedException {
    if (!payloads.equals(attempted)) {
      Map<Path, List<byte[]>> byFile = new LinkedHashMap<>();
      for (Payload<Path> payload : payloads) {
        byFile.computeIfAbsent(payload.address(), path -> new ArrayList<>()).add(payload.body());
      }
      left.clear();
      byFile.forEach((path, lines) -> left.add(new Append(path, format, lines)));
      attempted = payloads;
    }
    appendAll();
    attempted = List.of();
    return List.of();
  }

  @Override
  public List<String> finish(byte[] intent) throws InterruptedException {
    if (!isFinishing) {
      recover(intent);
      isFinishing = true;
    }
    appendAll();
    isFinishing = false;
    return List.of();
  }

  private void recover(byte[] intent) throws InterruptedException {
    StateReader state = new StateReader(intent);
    left.clear();
    try {
      while (!state.isAtEnd()) {
        Append append = Append.read(state, directory);
        current = append.path;
        Lock lock = locks.apply(directory.prepare(current));
        lock.lockInterruptibly();
        try {
          append.recover(directory);
        } finally {
          lock.unlock();
        }
        left.add(append);
      }
      left.removeIf(Append::isDone);
    } catch (IOException e) {
      throw unavailable(e);
    }
  }

  private void appendAll() throws InterruptedException {
    try {
      for (int placings = 0; !left.isEmpty(); placings++) {
        if (placings == MOST_PLACINGS) {
          throw new IOException("another program keeps changing it");
        }
        appendOnce();
      }
    } catch (IOException e) {
      throw unavailable(e);
    }
  }

  private void appendOnce() throws IOException, InterruptedException {
    Map<Append, Path> reals = new LinkedHashMap<>();
    for (Append append : left) {
      current = append.path;
      Path real = directory.prepare(current);
      if (Files.exists(real) && !Files.isRegularFile(real)) {
        throw new IOException("it is not a regular file");
      }
      reals.put(append, real);
    }
    List<Lock> held = new ArrayList<>();
    try {
      // In one order for all queries, or two could wait for each other.
      for (Path real : new TreeSet<>(reals.values())) {
        Lock lock = locks.apply(real);
        lock.lockInterruptibly();
        held.add(lock);
      }
      for (Map.Entry<Append, Path> each : reals.entrySet()) {
        current = each.getKey().path;
        if (each.getKey().isBegun()) {
          each.getKey().recover(directory);
        }
        each.getKey().place(each.getValue(), directory.nameOf(current));
      }
      storeIntent();
      apply(reals);
    } finally {
      held.forEach(Lock::unlock);
    }
  }

  private void apply(Map<Append, Path> reals) throws IOException {
    try {
      for (Map.Entry<Append, Path> each : reals.entrySet()) {
        current = each.getKey().path;
        each.getKey().apply(each.getValue());
      }
    } finally {
      left.removeIf(Append::isDone);
      if (!left.isEmpty()) {
        // Another query may write the same lines at those places.
        left.forEach(Append::unplace);
        storeIntent();
      }
    }
  }

  private void storeIntent() {
    if (intents.isPresent()) {
      StateWriter state = new StateWriter();
      left.forEach(append -> append.write(state, directory));
      intents.get().store(state.toBytes());
    }
  }

  private SluiceException unavailable(IOException e) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return new SluiceException(
        ErrorCode.SOURCE_UNAVAILABLE,
        "Cannot write the file %s: %s"
            .formatted(
                directory.nameOf(current),
                e instanceof AccessDeniedException ? "permission is denied" : e.getMessage()),
        e);
  }
}
