package io.sluice.connectors.source.file;

import com.github.luben.zstd.ZstdIOException;
import io.sluice.connectors.client.file.FilesDirectory;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.spi.Splitter;
import io.sluice.connectors.support.Decompression;
import io.sluice.connectors.support.Payloads;
import io.sluice.connectors.support.SourceThread;
import io.sluice.connectors.support.Splitters;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/** A file, or the files of a directory in the order of their names. */
record FileSource(
    FilesDirectory directory,
    Path path,
    boolean follow,
    Optional<Decompression> decompression,
    TextOptions text,
    Environment environment)
    implements Source {
  @Override
  public List<Field> metadata() {
    return List.of(new Field("file", DataType.STRING), new Field("line", DataType.BIGINT));
  }

  @Override
  public boolean isHistorical() {
    return true;
  }

  @Override
  public Source history() {
    return new FileSource(directory, path, false, decompression, text, environment);
  }

  @Override
  public boolean hasUnpacked(Message message) {
    return true;
  }

  @Override
  public Optional<String> locate(Message message) {
    return Optional.of(message.metadata())
        .filter(values -> !values.isEmpty())
        .map(values -> values.get(0) + ", line " + values.get(1));
  }

  @Override
  public SourceInstance open(Codec codec, SourceListener listener) {
    return start(codec, listener, Optional.empty());
  }

  @Override
  public SourceInstance resume(Codec codec, SourceListener listener, Resumption resumption) {
    FilePosition mark =
        FilePosition.stored(resumption, directory.nameOf(path)).orElse(FilePosition.startOf(""));
    return start(codec, listener, Optional.of(mark));
  }

  /** With a stored position, reading goes on from it and each message has a position. */
  private SourceInstance start(Codec codec, SourceListener listener, Optional<FilePosition> from) {
    Splitter splitter = codec.splitter().orElseGet(() -> Splitters.lines(environment));
    Path first = directory.root().resolve(from.map(FilePosition::file).orElse(""));
    List<Path> files =
        listFiles().stream()
            .filter(file -> file.compareTo(first) >= 0 || file.equals(path))
            .toList();
    return SourceThread.start(
        "file " + directory.nameOf(path),
        listener,
        guarded -> {
          Optional<FilePosition> mark = from;
          do {
            for (Path file : files) {
              read(file, splitter, guarded, mark);
            }
            mark = mark.map(used -> FilePosition.startOf(""));
          } while (follow);
          guarded.onEnd();
        });
  }

  private List<Path> listFiles() {
    try {
      if (!Files.isDirectory(directory.resolve(path))) {
        new GrowingFile(directory, path, false).close();
        return List.of(path);
      }
      if (follow) {
        throw new IOException("it is a directory, and FOLLOW needs one file");
      }
      try (Stream<Path> entries = Files.list(path)) {
        return entries
            .filter(Files::isRegularFile)
            .filter(file -> !file.getFileName().toString().startsWith("."))
            .sorted()
            .toList();
      }
    } catch (IOException e) {
      throw unavailable(path, e);
    }
  }

  private void read(
      Path file, Splitter splitter, SourceListener listener, Optional<FilePosition> mark)
      throws InterruptedException {
    String name = directory.nameOf(file);
    try (GrowingFile bytes = new GrowingFile(directory, file, follow)) {
      FileInput.Receiver receiver = FileInput.Receiver.of(listener);
      if (mark.isPresent()) {
        receiver = new PositionTracker(checked(mark.get(), file, listener), bytes, receiver);
      }
      Decompression packing = decompression.orElseGet(() -> Decompression.ofFile(name));
      if (packing == Decompression.NONE) {
        splitter.split(new FileInput(name, bytes, follow, text, receiver));
      } else {
        try (InputStream content = packing.open(bytes)) {
          splitter.split(new FileInput(name, content, follow, text, receiver));
        } catch (EOFException | ZipException | ZstdIOException e) {
          throw Payloads.reject("the file " + packing.explain(e));
        }
      }
      if (follow) {
        // A splitter may stop early, and the file must not be read again until it is another.
        bytes.transferTo(OutputStream.nullOutputStream());
      }
    } catch (IOException e) {
      throw unavailable(file, e);
    } catch (SluiceException e) {
      throw new SluiceException(e.code(), name + ", " + e.getMessage(), e);
    }
  }

  /** Where to go on in this file. */
  private FilePosition checked(FilePosition mark, Path file, SourceListener listener)
      throws IOException, InterruptedException {
    FilePosition start = FilePosition.startOf(directory.nameOf(file));
    if (!mark.file().equals(start.file())) {
      return start;
    }
    try (InputStream content = new GrowingFile(directory, file, false)) {
      if (mark.fits(content)) {
        return mark;
      }
    }
    if (!follow) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "which the stream has read before, has changed since; put it back as it was, or drop"
              + " the stream and create it again to read all of it anew");
    }
    listener.onRejected(
        "The file has changed since the stream last read it, and is read from its start; what was"
            + " added to the old one meanwhile is missing",
        new Message(new byte[0], List.of(start.file(), 1L)).withPosition(start.position()));
    return start;
  }

  private SluiceException unavailable(Path file, IOException cause) {
    String reason =
        cause instanceof NoSuchFileException
            ? "there is no such file in --files-dir; put it there, or change DATASOURCE"
            : cause instanceof AccessDeniedException ? "permission is denied" : cause.getMessage();
    return new SluiceException(
        ErrorCode.SOURCE_UNAVAILABLE,
        "Cannot read the file " + directory.nameOf(file) + ": " + reason,
        cause);
  }
}
