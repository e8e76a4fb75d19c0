package io.sluice.storage;

/** The stored form of a record, less what the log itself knows of it. */
public interface RecordCodec<E> {
  byte[] encode(E record);

  E decode(long number, long endEvent, long time, byte[] data);
}
