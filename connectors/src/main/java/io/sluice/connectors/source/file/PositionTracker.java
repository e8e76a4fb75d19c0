package io.sluice.connectors.source.file;

import io.sluice.connectors.spi.Message;
import java.util.Optional;

/**
 * Skips the messages of a file that are stored already, and gives the others their position. The
 * file is split from its start each time, since a row needs the header and the layout.
 */
final class PositionTracker implements FileInput.Receiver {
  private final FilePosition start;
  private final GrowingFile content;
  private final FileInput.Receiver receiver;
  private long messages;

  PositionTracker(FilePosition start, GrowingFile content, FileInput.Receiver receiver) {
    this.start = start;
    this.content = content;
    this.receiver = receiver;
  }

  @Override
  public void take(Message message, Optional<String> rejection) throws InterruptedException {
    if (++messages > start.messages()) {
      FilePosition next =
          new FilePosition(start.file(), messages, content.bytesRead(), content.checksum());
      receiver.take(message.withPosition(next.position()), rejection);
    }
  }

  @Override
  public void skip() {
    messages++;
  }
}
