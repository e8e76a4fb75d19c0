package io.sluice.storage;

import io.sluice.core.spi.Bytes;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Records in the order of their numbers, added at one end and deleted at the other. */
public interface Log<E extends LogRecord> {

  /** A writer's state just after the record with this number. */
  record WriterState(long number, Bytes state) {}

  /** What the last append said of the log's end; nothing before the first. */
  Optional<Bytes> head();

  /** The last that came with an append. */
  Optional<WriterState> writerState();

  void append(List<E> records, Bytes head, Optional<WriterState> writerState);

  /** The next few records, and at least one if there is any. */
  List<E> after(long number);

  /** The number of the first record that holds this event or a later one, and is not older. */
  OptionalLong first(long event, long time);

  /** The highest number of a record that is not above this one, or 0. */
  long floor(long number);

  /** The records up to this number are gone. */
  long trimmed();

  /** Deletes the records up to the number. */
  void trim(long through);

  /** May delete provisional records up to the number. */
  void compact(long through);
}
