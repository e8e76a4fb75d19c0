package io.sluice.core.layout;

import io.sluice.core.spi.DataType;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Spells the values that describe state. Stored state depends on this spelling. */
public final class CanonicalText {
  private static final int DIGEST_BYTES = 12;

  private CanonicalText() {}

  /** A short stand-in for values that are too long to store. */
  public static String digest(Object... values) {
    byte[] text = spell(Arrays.asList(values), column -> true).getBytes(StandardCharsets.UTF_8);
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(text), 0, DIGEST_BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }

  /** A column's computation is spelled only if it is {@code ambiguous} without. */
  static String spell(@Nullable Object value, Predicate<ColumnLineage> ambiguous) {
    if (value instanceof List<?> list) {
      return list.stream()
          .map(element -> spell(element, ambiguous))
          .collect(Collectors.joining(" ", "(", ")"));
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> spell(List.of(entry.getKey(), entry.getValue()), ambiguous))
          .sorted()
          .collect(Collectors.joining());
    }
    if (value instanceof ColumnLineage column) {
      return spell(column.type(), ambiguous)
          + spell(column.sources(), ambiguous)
          + (ambiguous.test(column) ? column.computation() : "");
    }
    if (value instanceof DataType type) {
      List<?> details =
          type.precision() > 0
              ? List.of(type.precision(), type.scale())
              : type.fields().stream().map(field -> List.of(field.name(), field.type())).toList();
      return type.kind().name() + (details.isEmpty() ? "" : spell(details, ambiguous));
    }
    if (value instanceof String text) {
      return "'" + text.replace("'", "''") + "'";
    }
    if (value instanceof Enum<?> constant) {
      return constant.name();
    }
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return String.valueOf(value);
    }
    throw new IllegalArgumentException(value.getClass() + " has no stable spelling");
  }
}
