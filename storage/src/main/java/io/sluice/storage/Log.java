package io.sluice.storage;

import io.sluice.core.spi.Bytes;
import java.util.List;
import java.util.Optional;

/** Records in the order of their numbers, added at one end and deleted at the other. */
public interface Log<E extends LogRecord> {

  /** A writer's state just after the record with this number. */
  record WriterState(long number, Bytes state) {}

  /** A record's number, and how many events came before it. */
  record Place(long number, long firstEvent) {}

  /** The records up to a number are gone, and the note is what their owner still knows of them. */
  record Trim(long through, Bytes note) {
    public static final Trim NONE = new Trim(0, Bytes.wrap(new byte[0]));
  }

  /** Records for one of several logs that take theirs together. */
  record Append<E extends LogRecord>(
      Log<E> log, List<E> records, Bytes head, Optional<WriterState> writerState) {}

  /** What the last append said of the log's end; nothing before the first. */
  Optional<Bytes> head();

  /** The last that came with an append. */
  Optional<WriterState> writerState();

  /** Waits until earlier appends hold little enough memory, or throws. It may write to the disk. */
  default void makeRoom() {}

  void append(List<E> records, Bytes head, Optional<WriterState> writerState);

  /** Its records as they are now. The caller closes them. */
  LogContents<E> contents();

  Trim trimmed();

  /** Deletes records. After a crash the last few may be back, unless an append has followed. */
  void trim(Trim trim);

  /** May delete provisional records up to the number. */
  void compact(long through);
}
