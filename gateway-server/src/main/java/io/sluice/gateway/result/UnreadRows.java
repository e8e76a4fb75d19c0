package io.sluice.gateway.result;

import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BiFunction;

/** A result's rows that the reader has not acknowledged, numbered from the result's first. */
final class UnreadRows {
  /** A page stops growing at about this size. */
  private static final long PAGE_BYTES = 1 << 20;

  private final Deque<Chunk> chunks = new ArrayDeque<>();
  private long firstOffset;
  private long endOffset;
  private long bytes;

  UnreadRows(long firstOffset) {
    this.firstOffset = firstOffset;
    this.endOffset = firstOffset;
  }

  void add(Chunk chunk) {
    chunks.add(chunk);
    endOffset += chunk.size();
    bytes += chunk.bytes();
  }

  long bytes() {
    return bytes;
  }

  /** The number of the next row to be added. */
  long endOffset() {
    return endOffset;
  }

  /** Whether reading can go on from the offset. */
  boolean holds(long offset) {
    return offset >= firstOffset && offset <= endOffset;
  }

  /** Whether the row at the offset, which is here, belongs to the update of the row before it. */
  boolean continuesUpdate(long offset) {
    return at(offset, Chunk::continuesUpdate);
  }

  /** Where the row at the offset, which is here, stands in its subscription. */
  long position(long offset) {
    return at(offset, Chunk::position);
  }

  private <T> T at(long offset, BiFunction<Chunk, Integer, T> property) {
    long skip = offset - firstOffset;
    for (Chunk chunk : chunks) {
      if (skip < chunk.size()) {
        return property.apply(chunk, (int) skip);
      }
      skip -= chunk.size();
    }
    throw new IndexOutOfBoundsException(offset);
  }

  void forgetBefore(long offset) {
    while (!chunks.isEmpty() && firstOffset + chunks.getFirst().size() <= offset) {
      Chunk read = chunks.removeFirst();
      firstOffset += read.size();
      bytes -= read.bytes();
    }
  }

  void clear() {
    forgetBefore(endOffset);
  }

  List<Frame> read(long offset, int maxRows, List<NamedType> columns) {
    List<Frame> frames = new ArrayList<>();
    long skip = offset - firstOffset;
    long rowsLeft = maxRows;
    long bytesLeft = PAGE_BYTES;
    for (Chunk chunk : chunks) {
      if (rowsLeft == 0 || bytesLeft <= 0) {
        break;
      }
      if (skip < chunk.size()) {
        long rowBytes = chunk.bytes() / chunk.size();
        long count = Math.min(chunk.size() - skip, Math.min(rowsLeft, 1 + bytesLeft / rowBytes));
        frames.add(chunk.slice((int) skip, (int) (skip + count), columns));
        rowsLeft -= count;
        bytesLeft -= count * rowBytes;
      }
      skip = Math.max(0, skip - chunk.size());
    }
    return frames;
  }
}
