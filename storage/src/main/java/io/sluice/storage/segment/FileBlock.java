package io.sluice.storage.segment;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/**
 * Where some bytes are in a segment's file.
 *
 * @param prefix how many of them come before the part that may be compressed
 * @param rawLength of that part when it has been decompressed, or -1 if it is not compressed
 */
record FileBlock(long offset, int length, int prefix, int rawLength, int checksum) {
  static FileBlock read(StateReader state) {
    return new FileBlock(
        state.readLong(), state.readInt(), state.readInt(), state.readInt(), state.readInt());
  }

  void write(StateWriter state) {
    state.writeLong(offset);
    state.writeInt(length);
    state.writeInt(prefix);
    state.writeInt(rawLength);
    state.writeInt(checksum);
  }
}
