package io.sluice.connectors.table.lookup;

import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.core.text.Units;
import java.time.Duration;
import java.util.List;

/**
 * How long what was read is trusted, and how much of it one lookup holds.
 *
 * @param bytes bounds the cache, and also the rows of one reading
 */
public record CachePolicy(Duration timeToLive, long bytes) {
  private static final Option<Duration> CACHE_TTL =
      Option.duration("CACHE_TTL", "How long a row, or its absence, is remembered.")
          .where(
              duration -> !duration.isNegative(), "a duration such as '1m', or '0s' for no cache")
          .withDefault("1m");
  private static final Option<Long> CACHE_SIZE =
      Option.of(
              "CACHE_SIZE",
              "a size such as '64MiB'",
              text -> Units.SIZE.parse(text).stream().filter(size -> size > 0).boxed().findFirst(),
              "The memory that one join may use for the table's rows.")
          .visible()
          .withDefault("64MiB");

  public static final List<Option<?>> OPTIONS = List.of(CACHE_TTL, CACHE_SIZE);

  public static CachePolicy of(Options options) {
    return new CachePolicy(options.get(CACHE_TTL), options.get(CACHE_SIZE));
  }
}
