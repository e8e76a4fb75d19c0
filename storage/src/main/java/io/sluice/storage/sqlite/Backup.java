package io.sluice.storage.sqlite;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.storage.disk.DirectoryDisk;
import io.sluice.storage.disk.Disk;
import io.sluice.storage.segment.Segment;
import io.sluice.storage.wal.StoredLogs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Copies an open data directory as a crash at one moment would leave it. The database gets its name
 * last, so a copy that was cut short does not open.
 */
record Backup(DataDirectory directory, SegmentTable table, StoredLogs logs) {
  private static final String UNFINISHED = DataDirectory.FILE + ".unfinished";

  void to(Path target) throws IOException {
    List<Segment> segments = new ArrayList<>();
    try (Disk copy = new DirectoryDisk(DirectoryLock.create(target))) {
      // By this file a data directory is known, so that no definition opens a backup.
      copy.create(DirectoryLock.FILE, new byte[0]);
      logs.copyWal(
          copy,
          markWal ->
              directory.readOwnWrites(
                  sql -> {
                    segments.addAll(table.all(sql));
                    markWal.run();
                    try {
                      return sql.update(
                          "VACUUM INTO ?", target.resolve(UNFINISHED).toAbsolutePath().toString());
                    } catch (SQLException e) {
                      throw new SluiceException(
                          ErrorCode.STORAGE_FAILED,
                          "The backup has failed, and nothing is kept of it: " + e.getMessage(),
                          e);
                    }
                  }));
      for (Segment segment : segments) {
        copy.create(segment.file().name(), segment.content());
      }
      DirectoryDisk.sync(target.resolve(UNFINISHED));
      Files.move(
          target.resolve(UNFINISHED),
          target.resolve(DataDirectory.FILE),
          StandardCopyOption.ATOMIC_MOVE);
      DirectoryDisk.sync(target);
    } catch (IOException | RuntimeException e) {
      try {
        MoreFiles.deleteDirectoryContents(target, RecursiveDeleteOption.ALLOW_INSECURE);
      } catch (IOException again) {
        e.addSuppressed(again);
      }
      throw e;
    } finally {
      segments.forEach(Segment::close);
    }
  }

  /** Whether a backup to the directory was cut short. */
  static boolean isUnfinished(Path directory) {
    return Files.exists(directory.resolve(UNFINISHED));
  }
}
