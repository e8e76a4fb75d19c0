package io.sluice.planner.runtime;

import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import org.apache.calcite.runtime.JsonFunctions;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's JSON functions for one program. Its own keep a thousand parsed documents of any size;
 * these keep the few of the row in hand, and only until the heap is next collected.
 */
public final class JsonReads extends JsonFunctions.StatefulFunction {
  private static final int MOST_DOCUMENTS = 8;

  private WeakReference<@Nullable Map<String, JsonFunctions.JsonValueContext>> parsed =
      new WeakReference<>(null);

  @Override
  public JsonFunctions.JsonPathContext jsonApiCommonSyntaxWithCache(String document, String path) {
    Map<String, JsonFunctions.JsonValueContext> known = parsed.get();
    if (known == null || known.size() > MOST_DOCUMENTS) {
      known = new HashMap<>();
      parsed = new WeakReference<>(known);
    }
    return JsonFunctions.jsonApiCommonSyntax(
        known.computeIfAbsent(document, JsonFunctions::jsonValueExpression), path);
  }
}
