package io.sluice.planner.runtime;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.sluice.core.batch.RowMemory;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.YieldPoint;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.calcite.runtime.JsonFunctions;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the work of Calcite's JSON functions, which cannot be stopped once they have begun. A path
 * that can lead to more than one place is first tried on a document that counts the steps.
 */
public final class JsonBounds {
  private static final int SHORT = 1 << 10;
  private static final int LONGEST_PATH = 1000;
  private static final long BYTES_PER_NODE = 48;
  private static final long FREE_STEPS = 100_000;

  /** The library tries each index of such a slice, however short the array is. */
  private static final Pattern FAR_SLICE = Pattern.compile("\\[\\s*+-0*+\\d{3,}+\\s*+:\\s*+-?\\d");

  private final YieldPoint point = YieldPoint.current();
  private long stepsLeft;

  /** Not a RuntimeException, which the path's library would take for a value that is missing. */
  private static final class Exhausted extends Error {
    private static final long serialVersionUID = 1;

    Exhausted() {
      super(null, null, false, false);
    }
  }

  private JsonBounds(long steps) {
    stepsLeft = steps;
  }

  /** The document, unless it is too costly to read by the path, or to write {@code indented}. */
  public static @Nullable String checked(
      @Nullable String document, @Nullable String path, boolean indented) {
    if (document != null && document.length() > SHORT) {
      RowMemory.reserve(bytesOf(document, indented));
    }
    if (document != null && path != null) {
      checkPath(document, path);
    }
    return document;
  }

  private static void checkPath(String document, String path) {
    checkText(path);
    if (branches(path)) {
      Object root = JsonFunctions.jsonValueExpression(document).obj;
      if (root != null) {
        counting(
            root,
            document.length(),
            view ->
                JsonFunctions.jsonApiCommonSyntax(
                    JsonFunctions.JsonValueContext.withJavaObj(view), path));
      }
    }
  }

  /** Refuses a path that could run long whatever the document is. */
  static void checkText(String path) {
    if (path.length() > LONGEST_PATH) {
      throw refusal("a JSON path is longer than " + LONGEST_PATH + " characters");
    }
    if (path.indexOf('?') >= 0 && path.contains("=~")) {
      throw refusal("a JSON path cannot match a regular expression; use REGEXP_LIKE");
    }
    if (path.indexOf(':') >= 0 && FAR_SLICE.matcher(path).find()) {
      throw refusal("a slice with an end in a JSON path cannot start below -99");
    }
  }

  /** Whether the path can lead to one place of a document more than once. */
  static boolean branches(String path) {
    return path.indexOf('?') >= 0 || path.indexOf(',') >= 0 || path.contains("..");
  }

  /** Reads a view of the root, which allows steps in proportion to the document's size. */
  static @Nullable Object counting(
      Object root, long size, Function<Object, @Nullable Object> reading) {
    try {
      return reading.apply(Objects.requireNonNull(new JsonBounds(FREE_STEPS + size).visit(root)));
    } catch (Exhausted e) {
      throw refusal("the JSON path takes too many steps in this document");
    }
  }

  /** An estimate of its tree, and of its indented text. */
  private static long bytesOf(String document, boolean indented) {
    long bytes = 0;
    int depth = 0;
    boolean quoted = false;
    for (int i = 0; i < document.length(); i++) {
      char next = document.charAt(i);
      if (quoted) {
        i += next == '\\' ? 1 : 0;
        quoted = next != '"';
      } else if (next == '"') {
        quoted = true;
      } else if (next == '}' || next == ']') {
        depth = Math.max(0, depth - 1);
      } else if (next == '{' || next == '[' || next == ',') {
        depth += next == ',' ? 0 : 1;
        bytes += BYTES_PER_NODE + (indented ? 4L * depth : 0);
      }
    }
    return bytes;
  }

  /** The value, whose members are visited in turn when they are read. */
  @SuppressWarnings("NullAway") // Guava's views take and give null, which NullAway does not infer.
  private @Nullable Object visit(@Nullable Object value) {
    point.pass();
    stepsLeft -= value instanceof String text ? 1 + text.length() / 8 : 1;
    if (stepsLeft < 0) {
      throw new Exhausted();
    }
    if (value instanceof Map<?, ?> object) {
      return Maps.transformValues(object, this::visit);
    }
    return value instanceof List<?> array ? Lists.transform(array, this::visit) : value;
  }

  private static SluiceException refusal(String problem) {
    return new SluiceException(ErrorCode.LIMIT_EXCEEDED, problem);
  }
}
