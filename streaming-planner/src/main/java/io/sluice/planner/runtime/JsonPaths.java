package io.sluice.planner.runtime;

import com.jayway.jsonpath.Configuration;
import com.jayway.jsonpath.JsonPath;
import com.jayway.jsonpath.JsonPathException;
import com.jayway.jsonpath.PathNotFoundException;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.convert.Casts;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** eKuiper's JSON path functions for one program, which keeps the path that it read last. */
public final class JsonPaths {
  private static final Configuration LIBRARY = Configuration.defaultConfiguration();

  /** A quoted text, a key in brackets with no quotes, a call, or a bracket. */
  private static final Pattern TOKEN =
      Pattern.compile(
          """
          '(?:[^'\\\\]++|\\\\.)*+'|"(?:[^"\\\\]++|\\\\.)*+"\
          |(?<![ ,])\\[([\\p{L}_][^\\[\\]'",]*+)]|(\\w++)\\(|\\[ *+\\?|\\[|]\
          """);

  /** The library gives the wrong elements for it. */
  private static final Pattern NEGATIVE_SLICE =
      Pattern.compile("\\[\\s*+(-\\d++\\s*+:\\s*+-?\\d|\\d++\\s*+:\\s*+-)");

  private static final String ONLY_LENGTH = "its only function is length()";

  /** What a value takes in the heap for each character of its text, about. */
  private static final long BYTES_PER_CHARACTER = 8;

  private record Compiled(String written, JsonPath path, boolean readsView) {}

  private @Nullable Compiled last;

  /** Throws for what is no path. */
  public static void check(String path) {
    compile(path);
  }

  /** The value that the path names, or an array of them if it can name several. */
  public @Nullable Object query(Object document, String path) {
    Compiled compiled = last != null && last.written.equals(path) ? last : compile(path);
    last = compiled;
    Object root = JsonTrees.parsed(document);
    if (root == null) {
      return null;
    }
    return compiled.readsView
        ? JsonBounds.counting(
            root, ValueSizes.estimate(root) / BYTES_PER_CHARACTER, view -> read(compiled, view))
        : read(compiled, root);
  }

  public @Nullable Object first(Object document, String path) {
    Object found = query(document, path);
    return found instanceof List<?> all ? Nested.element(all, 1) : found;
  }

  public boolean exists(Object document, String path) {
    Object found = query(document, path);
    return found instanceof List<?> all ? !all.isEmpty() : found != null;
  }

  private static @Nullable Object read(Compiled compiled, Object root) {
    try {
      return plain(compiled.path.read(root, LIBRARY));
    } catch (PathNotFoundException e) {
      return compiled.path.isDefinite() ? null : List.of();
    } catch (UnsupportedOperationException e) {
      throw invalid(compiled.written, ONLY_LENGTH);
    } catch (JsonPathException e) {
      throw DynamicValues.misfit("the JSON path cannot be followed: " + e.getMessage());
    }
  }

  /** A copy without the library's classes and the views that count steps. */
  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Map<?, ?> object) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
      for (Map.Entry<?, ?> entry : object.entrySet()) {
        copy.put(entry.getKey(), plain(entry.getValue()));
      }
      return copy;
    }
    if (value instanceof List<?> array) {
      List<@Nullable Object> copy = new ArrayList<>(array.size());
      for (Object element : array) {
        copy.add(plain(element));
      }
      return copy;
    }
    return CalciteValues.box(value);
  }

  private static Compiled compile(String path) {
    JsonBounds.checkText(path);
    if (!path.startsWith("$")) {
      throw invalid(path, "it must begin with $");
    }
    if (NEGATIVE_SLICE.matcher(path).find()) {
      throw invalid(path, "a slice with both bounds cannot count from the end");
    }
    String spelled = inLibrarySyntax(path);
    try {
      // A call that the scan for tokens took for quoted text meets a view that cannot be changed.
      return new Compiled(
          path, JsonPath.compile(spelled), JsonBounds.branches(path) || path.contains("("));
    } catch (JsonPathException | IndexOutOfBoundsException e) {
      throw invalid(path, String.valueOf(e.getMessage()));
    }
  }

  /** eKuiper needs no round brackets around a filter, and no quotes around a key. */
  private static String inLibrarySyntax(String path) {
    Deque<String> closers = new ArrayDeque<>();
    String spelled =
        TOKEN
            .matcher(path)
            .replaceAll(
                match -> {
                  String token = match.group();
                  if (match.group(1) != null) {
                    token = "['" + match.group(1) + "']";
                  } else if (match.group(2) != null && !match.group(2).equals("length")) {
                    // Some of the library's functions change the document.
                    throw invalid(path, ONLY_LENGTH);
                  } else if (token.startsWith("[")) {
                    closers.push(token.endsWith("?") ? ")]" : "]");
                    token = token.endsWith("?") ? "[?(" : "[";
                  } else if (token.equals("]")) {
                    if (closers.isEmpty()) {
                      throw invalid(path, "a ] has no [");
                    }
                    token = closers.pop();
                  }
                  return Matcher.quoteReplacement(token);
                });
    if (!closers.isEmpty()) {
      throw invalid(path, "a [ has no ]");
    }
    return spelled;
  }

  private static SluiceException invalid(String path, String problem) {
    return DynamicValues.misfit(Casts.describe(path) + " is no JSON path: " + problem);
  }
}
