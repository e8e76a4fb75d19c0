package io.sluice.storage.table;

/**
 * A Bloom filter of about {@link #KEYS} hashes, whose bits for one are all in one cache line. It
 * lets one in 200 others through. Guava's hashes again and sets its bits atomically, which took a
 * third of the time to write a segment.
 */
final class KeyFilter {
  static final int KEYS = 4096;

  private static final int BITS_PER_KEY = 12;
  private static final int LINE_BYTES = 64;
  private static final int BITS_PER_PROBE = 9;
  private static final int PROBES = 7;

  private KeyFilter() {}

  /** An empty one for so many keys. */
  static byte[] create(int keys) {
    return new byte[(keys * BITS_PER_KEY / Byte.SIZE / LINE_BYTES + 1) * LINE_BYTES];
  }

  /** Which of so many filters has a hash. */
  static int of(long hash, int filters) {
    return (int) (((hash >>> Integer.SIZE) * filters) >>> Integer.SIZE);
  }

  static void add(byte[] filter, long hash) {
    int line = line(filter, hash);
    long bits = bits(hash);
    for (int probe = 0; probe < PROBES; probe++, bits >>>= BITS_PER_PROBE) {
      filter[line + ((int) (bits >>> 3) & (LINE_BYTES - 1))] |= (byte) (1 << (bits & 7));
    }
  }

  static boolean mayHave(byte[] filter, long hash) {
    int line = line(filter, hash);
    long bits = bits(hash);
    for (int probe = 0; probe < PROBES; probe++, bits >>>= BITS_PER_PROBE) {
      if ((filter[line + ((int) (bits >>> 3) & (LINE_BYTES - 1))] & (1 << (bits & 7))) == 0) {
        return false;
      }
    }
    return true;
  }

  private static int line(byte[] filter, long hash) {
    return LINE_BYTES
        * (int) (((hash & 0xffffffffL) * (filter.length / LINE_BYTES)) >>> Integer.SIZE);
  }

  private static long bits(long hash) {
    long mixed = (hash ^ (hash >>> 31)) * 0xBF58476D1CE4E5B9L;
    return mixed ^ (mixed >>> 29);
  }
}
