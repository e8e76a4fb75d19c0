package io.sluice.storage.disk;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Seals stored bytes, since SQLite does not notice damage inside a value. */
public final class Checksums {
  private Checksums() {}

  public static byte[] seal(byte[] bytes) {
    return ByteBuffer.allocate(bytes.length + Integer.BYTES)
        .put(bytes)
        .putInt(of(bytes, 0, bytes.length))
        .array();
  }

  /** The bytes that were sealed; nothing if they have changed since. */
  public static Optional<byte[]> unseal(byte @Nullable [] sealed) {
    if (sealed == null || sealed.length < Integer.BYTES) {
      return Optional.empty();
    }
    int length = sealed.length - Integer.BYTES;
    return ByteBuffer.wrap(sealed).getInt(length) == of(sealed, 0, length)
        ? Optional.of(Arrays.copyOf(sealed, length))
        : Optional.empty();
  }

  public static int of(byte[] bytes, int from, int length) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, from, length);
    return (int) checksum.getValue();
  }
}
