package io.sluice.planner.spill;

import com.google.common.primitives.Ints;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SecretHash;
import java.util.Arrays;
import java.util.List;

/** Rows on disk, parted by the hash of a key. The rows of a partition stay in order. */
public final class HashPartitions implements AutoCloseable {
  private static final int BITS = 5;
  public static final int COUNT = 1 << BITS;

  private final List<Integer> keys;
  private final int level;
  private final SpillFile[] files = new SpillFile[COUNT];
  private final int[] firstHashes = new int[COUNT];
  private final boolean[] mixed = new boolean[COUNT];

  /**
   * Those of one {@code level} part keys alike, and the next level parts each partition further.
   */
  public HashPartitions(SpillContext run, List<Field> fields, List<Integer> keys, int level) {
    this.keys = keys;
    this.level = level;
    Arrays.setAll(files, unused -> new SpillFile(run, fields));
  }

  public void add(Batch batch) {
    Column[] key = Keys.columns(batch.rows(), keys);
    int[][] rows = new int[COUNT][batch.size() / COUNT + 1];
    int[] counts = new int[COUNT];
    for (int row = 0; row < batch.size(); row++) {
      int hash = SecretHash.of(key, row);
      int part = partitionOf(hash);
      if (counts[part] == 0 && files[part].rows() == 0) {
        firstHashes[part] = hash;
      }
      mixed[part] |= hash != firstHashes[part];
      rows[part] = Ints.ensureCapacity(rows[part], counts[part] + 1, counts[part]);
      rows[part][counts[part]++] = row;
    }
    for (int part = 0; part < COUNT; part++) {
      if (counts[part] > 0) {
        files[part].add(
            new Batch(
                batch.rows().gather(rows[part], counts[part]),
                RowArrays.gather(batch.starts(), rows[part], counts[part])));
      }
    }
  }

  /** The first call ends the adding. The caller may close the file once it has read it. */
  public SpillFile partition(int number) {
    for (SpillFile file : files) {
      file.flush();
    }
    return files[number];
  }

  /** Whether its keys have different hashes, so that further levels would part them. */
  public boolean canSplit(int number) {
    return mixed[number];
  }

  @Override
  public void close() {
    for (SpillFile file : files) {
      file.close();
    }
  }

  /** Each level takes other bits of a mix, so two hashes that differ are parted by the seventh. */
  private int partitionOf(int hash) {
    return Integer.rotateLeft(hash * 0x85EBCA6B, BITS * (level + 1)) & (COUNT - 1);
  }
}
