package io.sluice.core.state;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.Bytes;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Hashes for tables in the heap. They depend on a secret of this process, so nobody can choose keys
 * that collide; and so they must not be stored, nor decide the order of any result.
 */
public final class SecretHash {
  /** A table whose {@link #quick} hashes have had one value for so many keys takes {@link #of}. */
  public static final int MOST_COLLISIONS = 8;

  private static final long SECRET = new SecureRandom().nextLong();
  private static final long NULL = 0x5bd1e995_9E3779B9L;

  private SecretHash() {}

  /** As {@link #of} for a key that is one whole number. */
  public static int ofNumber(long number) {
    return finish(mix(SECRET, number));
  }

  static int ofPair(long first, long second) {
    return finish(mix(mix(SECRET, first), second));
  }

  /** Of a key, from every bit of its values. Keys that {@link Keys#equal} calls equal have one. */
  public static int of(Column[] key, int row) {
    return hash(key, row, true);
  }

  /**
   * Takes the hash that a string remembers, so texts and other objects can still be made to
   * collide.
   */
  public static int quick(Column[] key, int row) {
    return hash(key, row, false);
  }

  private static int hash(Column[] key, int row, boolean whole) {
    long hash = SECRET;
    for (Column column : key) {
      if (column.isNull(row)) {
        hash = mix(hash, NULL ^ SECRET);
      } else if (column instanceof LongColumn numbers) {
        hash = mix(hash, numbers.values()[row]);
      } else if (column instanceof ObjectColumn objects) {
        hash = whole ? add(hash, objects.get(row)) : mix(hash, Values.hash(objects.get(row)));
      } else {
        hash = mix(hash, Double.doubleToLongBits(((DoubleColumn) column).values()[row] + 0.0));
      }
    }
    return finish(hash);
  }

  /** Each kind and length is marked with the secret, so that no number can stand in for it. */
  private static long add(long before, @Nullable Object value) {
    if (value instanceof String text) {
      return addText(mix(before, SECRET + text.length()), text);
    }
    if (value instanceof Number number) {
      return addNumber(before, number);
    }
    if (value instanceof Bytes bytes) {
      return addText(
          mix(before, SECRET - 1 - bytes.length()),
          new String(bytes.toArray(), StandardCharsets.ISO_8859_1));
    }
    if (value instanceof List<?> list) {
      long hash = mix(before, 3 * SECRET + list.size());
      for (Object member : list) {
        hash = add(hash, member);
      }
      return hash;
    }
    if (value instanceof Map<?, ?> map) {
      long sum = 5 * SECRET;
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        sum += add(add(SECRET, entry.getKey()), entry.getValue());
      }
      return mix(before, sum);
    }
    return mix(before, 7 * SECRET + Objects.hashCode(value));
  }

  /** Equal numbers have one hash whatever their classes. */
  private static long addNumber(long before, Number number) {
    if (number instanceof BigDecimal decimal) {
      if (decimal.compareTo(BigDecimal.valueOf(decimal.longValue())) == 0) {
        return mix(before, decimal.longValue());
      }
      double real = decimal.doubleValue();
      if (Double.isFinite(real) && decimal.compareTo(new BigDecimal(real)) != 0) {
        return add(before, decimal.stripTrailingZeros().toString());
      }
    } else if (!(number instanceof Double)) {
      return mix(before, number.longValue());
    }
    double real = number.doubleValue();
    return real >= -0x1p63 && real < 0x1p63 && real == Math.rint(real)
        ? mix(before, (long) real)
        : mix(before, 9 * SECRET + Double.doubleToLongBits(real));
  }

  private static long addText(long before, String text) {
    long hash = before;
    long word = 0;
    for (int i = 0; i < text.length(); i++) {
      word = word << Character.SIZE | text.charAt(i);
      if ((i & 3) == 3) {
        hash = mix(hash, word);
      }
    }
    return mix(hash, word);
  }

  private static long mix(long hash, long word) {
    long mixed = (hash ^ word) * 0x9E3779B97F4A7C15L;
    return (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
  }

  private static int finish(long hash) {
    return (int) (hash >>> 32);
  }
}
