package io.sluice.gateway.console;

import io.sluice.driver.protocol.Reply;
import io.sluice.driver.value.GetterValues;
import io.sluice.gateway.wire.WireValues;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The replies to statements, in the form that the page reads. */
final class Replies {
  /** Each value is the text of {@code getString}, since JavaScript's numbers would round some. */
  record Page(
      List<List<@Nullable String>> rows,
      List<String> warnings,
      long warningsLeftOut,
      boolean last,
      Reply.@Nullable Failure endedBy) {}

  private Replies() {}

  static Object of(Reply reply) {
    if (reply instanceof Reply.Page page) {
      return new Page(
          WireValues.toLists(page.frames(), page.columns(), GetterValues::text),
          page.warnings(),
          page.warningsLeftOut(),
          page.last(),
          page.failure());
    }
    if (reply instanceof Reply.Opened opened) {
      return Map.of(
          "columns", ColumnDescription.of(opened.columns()), "continuous", opened.continuous());
    }
    if (reply instanceof Reply.Counts counts) {
      return Map.of("count", counts.counts().get(0), "inTransaction", counts.inTransaction());
    }
    return reply instanceof Reply.Failure ? Map.of("failure", reply) : Map.of("pending", true);
  }
}
