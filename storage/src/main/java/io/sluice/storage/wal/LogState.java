package io.sluice.storage.wal;

import io.sluice.core.spi.Bytes;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.storage.Log;
import java.util.Optional;

/**
 * All of a stored log but its records.
 *
 * @param id new each time that a name is used
 * @param version counts its commits, so that recovery can tell the later of two states
 * @param lastNumber the highest of its records, also of those that are gone
 */
public record LogState(
    long id,
    long version,
    long lastNumber,
    Log.Trim trimmed,
    Optional<Bytes> head,
    Optional<Log.WriterState> writer) {
  static LogState empty(long id) {
    return new LogState(id, 0, 0, Log.Trim.NONE, Optional.empty(), Optional.empty());
  }

  public static LogState read(StateReader state) {
    return new LogState(
        state.readLong(),
        state.readLong(),
        state.readLong(),
        new Log.Trim(state.readLong(), Bytes.wrap(state.readBytes())),
        Optional.ofNullable((Bytes) state.readValue()),
        state.readBoolean()
            ? Optional.of(new Log.WriterState(state.readLong(), Bytes.wrap(state.readBytes())))
            : Optional.empty());
  }

  public void write(StateWriter state) {
    state.writeLong(id);
    state.writeLong(version);
    state.writeLong(lastNumber);
    state.writeLong(trimmed.through());
    state.writeBytes(trimmed.note().toArray());
    state.writeValue(head.orElse(null));
    state.writeBoolean(writer.isPresent());
    writer.ifPresent(
        known -> {
          state.writeLong(known.number());
          state.writeBytes(known.state().toArray());
        });
  }

  LogState next(long number, Bytes newHead, Optional<Log.WriterState> newWriter) {
    return new LogState(
        id, version + 1, Math.max(lastNumber, number), trimmed, Optional.of(newHead), newWriter);
  }

  /** With this one's writer, if it has none. */
  LogState after(LogState earlier) {
    return new LogState(id, version, lastNumber, trimmed, head, writer.or(earlier::writer))
        .with(earlier.trimmed);
  }

  /** With the trim that goes further. */
  LogState with(Log.Trim trim) {
    return trim.through() < trimmed.through()
        ? this
        : new LogState(id, version, Math.max(lastNumber, trim.through()), trim, head, writer);
  }
}
