package io.sluice.engine.finite;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.planner.spill.TemporaryFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files to which plain SELECTs spill, and the limit on their total. The system deletes a file
 * when it is closed or the process ends. Safe for many threads; its monitor guards the fields.
 */
final class SpillFolder {
  private static final Logger LOG = LoggerFactory.getLogger(SpillFolder.class);
  private static final String NAME = "spill";
  private static final String SUFFIX = ".spill";
  private static final String ADVICE = "add a WHERE or a LIMIT, or select fewer columns";

  /** Spilling leaves so much of the disk to history and views. */
  private static final long RESERVE = 256 << 20;

  private static final long BYTES_BETWEEN_CHECKS = 8 << 20;

  private final Settings settings;
  private final long limit;
  private final long reserve;

  /** In the data directory. With none, there is a temporary folder while any file is open. */
  private final @Nullable Path permanent;

  private @Nullable Path temporary;
  private int openFiles;
  private long lastNumber;
  private long bytes;
  private long untilCheck;

  SpillFolder(Settings settings) {
    this(settings, RESERVE);
  }

  SpillFolder(Settings settings, long reserve) {
    this.settings = settings;
    this.reserve = reserve;
    limit = settings.number(Setting.MAX_SPILL_SIZE);
    permanent = settings.text(Setting.DATA_DIR).map(path -> Path.of(path, NAME)).orElse(null);
    if (permanent != null && Files.isDirectory(permanent)) {
      deleteLeftovers(permanent);
    }
  }

  synchronized TemporaryFile newFile() {
    Path folder = permanent != null ? permanent : Path.of(System.getProperty("java.io.tmpdir"));
    try {
      if (permanent != null) {
        Files.createDirectories(permanent);
      } else {
        temporary = temporary != null ? temporary : Files.createTempDirectory("sluice-spill-");
        folder = temporary;
      }
      FileChannel channel =
          FileChannel.open(
              folder.resolve(++lastNumber + SUFFIX),
              StandardOpenOption.CREATE_NEW,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      openFiles++;
      return new OpenFile(folder, channel);
    } catch (IOException e) {
      deleteIfUnused();
      throw failure(folder, e);
    }
  }

  private synchronized void grow(Path folder, long more) throws IOException {
    if (bytes + more > limit) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The rows that queries keep on disk to sort, group or join have outgrown %s; %s"
              .formatted(settings.describe(Setting.MAX_SPILL_SIZE), ADVICE));
    }
    untilCheck -= more;
    if (untilCheck < 0) {
      if (Files.getFileStore(folder).getUsableSpace() - more < reserve) {
        throw new SluiceException(
            ErrorCode.STORAGE_FAILED,
            "The query cannot spill to %s, as its disk is nearly full; make room, %s"
                .formatted(folder, ADVICE));
      }
      untilCheck = BYTES_BETWEEN_CHECKS;
    }
    bytes += more;
  }

  private synchronized void closed(long size) {
    bytes -= size;
    openFiles--;
    deleteIfUnused();
  }

  private void deleteIfUnused() {
    Path folder = temporary;
    if (openFiles == 0 && folder != null) {
      temporary = null;
      try {
        Files.deleteIfExists(folder);
      } catch (IOException e) {
        LOG.warn("{} cannot be deleted: {}", folder, e.toString());
      }
    }
  }

  /** A power cut can leave files behind. */
  private static void deleteLeftovers(Path folder) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*" + SUFFIX)) {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      LOG.warn("{} cannot be emptied: {}", folder, e.toString());
    }
  }

  private static SluiceException failure(Path folder, IOException cause) {
    return new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "The query cannot spill to %s: %s".formatted(folder, cause),
        cause);
  }

  private final class OpenFile implements TemporaryFile {
    private final Path folder;
    private final FileChannel channel;
    private long size;
    private boolean closed;

    OpenFile(Path folder, FileChannel channel) {
      this.folder = folder;
      this.channel = channel;
    }

    @Override
    public void append(byte[] content) {
      try {
        grow(folder, content.length);
        size += content.length;
        for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
          channel.write(rest);
        }
      } catch (IOException e) {
        throw failure(folder, e);
      }
    }

    @Override
    public byte[] read(long position, int length) {
      ByteBuffer target = ByteBuffer.allocate(length);
      try {
        while (target.hasRemaining()) {
          if (channel.read(target, position + target.position()) < 0) {
            throw new EOFException();
          }
        }
        return target.array();
      } catch (IOException e) {
        throw failure(folder, e);
      }
    }

    @Override
    public void close() {
      if (!closed) {
        closed = true;
        try {
          channel.close();
        } catch (IOException e) {
          LOG.warn("A file in {} cannot be closed: {}", folder, e.toString());
        }
        closed(size);
      }
    }
  }
}
