package io.sluice.storage.segment;

import com.google.common.base.Ascii;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.storage.disk.Disk;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes and deletes the files of segments, and caches their indexes and dictionaries. A segment
 * outlives the process only if a log or a checkpoint has it. Safe for many threads.
 */
public final class SegmentStore implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentStore.class);
  private static final String FOLDER = "segments";
  private static final Pattern FILE = Pattern.compile(".*/(\\d{1,18})\\.parquet");
  private static final int LONGEST_FOLDER_NAME = 80;
  private static final long BYTES_PER_CACHED = 200;

  private record Cached(Object value, long bytes) {}

  private final Disk disk;
  private final AtomicLong lastNumber = new AtomicLong();
  private final Cache<Object, Cached> cache =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16))
          .<Object, Cached>weigher((key, kept) -> Ints.saturatedCast(BYTES_PER_CACHED + kept.bytes))
          .build();
  private volatile boolean closed;

  public SegmentStore(Disk disk) {
    this.disk = disk;
  }

  /** The files of all segments on a disk. */
  public static List<String> files(Disk disk) throws IOException {
    return disk.list(FOLDER).stream().filter(FILE.asMatchPredicate()).toList();
  }

  /** Called first: deletes what a crash left, and gives one reference to each stored file. */
  public Map<String, SegmentFile> recover(Set<String> stored) throws IOException {
    for (String name : Sets.union(stored, Set.copyOf(files(disk)))) {
      Matcher number = FILE.matcher(name);
      if (number.matches()) {
        lastNumber.accumulateAndGet(Long.parseLong(number.group(1)), Math::max);
      }
      if (!stored.contains(name)) {
        disk.delete(name);
      }
    }
    return Maps.toMap(stored, name -> new SegmentFile(this, name));
  }

  /** A stored segment, with a new reference. */
  public Segment load(SegmentFile file, Bytes summary) {
    return new Segment(file, summary).retain();
  }

  /** The folder is named after the owner, so that people can find its files. */
  public Segment write(String owner, SegmentContent content) {
    return new Segment(content, bytes -> create(owner, bytes));
  }

  /** Deletes nothing from now on, as another engine may have the directory. */
  @Override
  public void close() {
    closed = true;
    cache.invalidateAll();
  }

  Disk disk() {
    return disk;
  }

  @SuppressWarnings("unchecked") // One key has one kind of value.
  <T> T cached(Object key, Supplier<T> load, ToLongFunction<T> bytes) {
    Cached known = cache.getIfPresent(key);
    if (known != null) {
      return (T) known.value;
    }
    T value = load.get();
    cache.put(key, new Cached(value, bytes.applyAsLong(value)));
    return value;
  }

  void delete(SegmentFile file) {
    try {
      if (!closed) {
        disk.delete(file.name());
      }
    } catch (IOException e) {
      LOG.warn("{} stays until the next start: {}", disk.describe(file.name()), e.toString());
    }
  }

  private SegmentFile create(String owner, byte[] bytes) {
    String folder = Ascii.truncate(owner, LONGEST_FOLDER_NAME, "").replaceAll("[^\\w-]", "_");
    SegmentFile file =
        new SegmentFile(
            this,
            String.format(
                Locale.ROOT, "%s/%s/%09d.parquet", FOLDER, folder, lastNumber.incrementAndGet()));
    try {
      if (closed) {
        throw new ClosedChannelException();
      }
      disk.create(file.name(), bytes);
      return file;
    } catch (IOException e) {
      file.release();
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED,
          "The segment %s cannot be written: %s".formatted(disk.describe(file.name()), e),
          e);
    }
  }
}
