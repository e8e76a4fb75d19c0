package io.sluice.storage.segment;

import com.github.luben.zstd.ZstdDecompressCtx;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.storage.disk.Checksums;
import java.io.EOFException;
import java.io.IOException;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** The file of a segment, which is deleted when nothing refers to it any more. */
public final class SegmentFile {
  /** Making a context costs more than decompressing a page. */
  private static final Queue<ZstdDecompressCtx> IDLE_CONTEXTS = new ConcurrentLinkedQueue<>();

  private final SegmentStore store;
  private final String name;
  private final AtomicInteger references = new AtomicInteger(1);

  SegmentFile(SegmentStore store, String name) {
    this.store = store;
    this.name = name;
  }

  public String name() {
    return name;
  }

  /** Only one who has a reference may take another. */
  public void retain() {
    references.incrementAndGet();
  }

  public void release() {
    if (references.decrementAndGet() == 0) {
      store.delete(this);
    }
  }

  SegmentStore store() {
    return store;
  }

  /** The block's prefix, its decompressed rest, and padding. */
  byte[] read(FileBlock block) {
    return read(block, new PageBuffers());
  }

  /** The same in one of the buffers, which may be longer. */
  byte[] read(FileBlock block, PageBuffers buffers) {
    byte[] stored = buffers.stored(block.length() + PageDecoder.PADDING);
    try {
      store.disk().read(name, block.offset(), stored, block.length());
    } catch (EOFException e) {
      throw damaged("is cut short");
    } catch (IOException e) {
      throw damaged("cannot be read (" + e + ")");
    }
    if (Checksums.of(stored, 0, block.length()) != block.checksum()) {
      throw damaged("is damaged in its bytes from " + block.offset() + " on");
    }
    if (block.rawLength() < 0) {
      return stored;
    }
    int prefix = block.prefix();
    byte[] raw = buffers.raw(prefix + block.rawLength() + PageDecoder.PADDING);
    System.arraycopy(stored, 0, raw, 0, prefix);
    ZstdDecompressCtx context =
        Objects.requireNonNullElseGet(IDLE_CONTEXTS.poll(), ZstdDecompressCtx::new);
    context.decompressByteArray(
        raw, prefix, block.rawLength(), stored, prefix, block.length() - prefix);
    IDLE_CONTEXTS.add(context);
    return raw;
  }

  SluiceException damaged(String how) {
    return new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "The segment %s %s; restore the data directory from a backup, or drop the stream or view and create it again"
            .formatted(store.disk().describe(name), how));
  }
}
