package io.sluice.storage.segment;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.zip.CRC32C;

/**
 * Where some bytes are in a segment's file.
 *
 * @param prefix how many of them come before the part that may be compressed
 * @param rawLength of that part when it has been decompressed, or -1 if it is not compressed
 */
record Block(long offset, int length, int prefix, int rawLength, int checksum) {
  static Block read(StateReader state) {
    return new Block(
        state.readLong(), state.readInt(), state.readInt(), state.readInt(), state.readInt());
  }

  static int checksum(byte[] bytes, int length) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, 0, length);
    return (int) checksum.getValue();
  }

  void write(StateWriter state) {
    state.writeLong(offset);
    state.writeInt(length);
    state.writeInt(prefix);
    state.writeInt(rawLength);
    state.writeInt(checksum);
  }
}
