package io.sluice.gateway.console;

import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.value.GetterValues;
import java.util.ArrayList;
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
          rows(page), page.warnings(), page.warningsLeftOut(), page.last(), page.failure());
    }
    if (reply instanceof Reply.Opened opened) {
      return Map.of(
          "columns", ColumnDescription.of(opened.columns()), "continuous", opened.continuous());
    }
    if (reply instanceof Reply.Counts counts) {
      return Map.of("count", counts.counts().get(0));
    }
    return reply instanceof Reply.Failure ? Map.of("failure", reply) : Map.of("pending", true);
  }

  private static List<List<@Nullable String>> rows(Reply.Page page) {
    List<List<@Nullable String>> rows = new ArrayList<>();
    for (Frame frame : page.frames()) {
      for (int row = frame.from(); row < frame.to(); row++) {
        List<@Nullable String> cells = new ArrayList<>(page.columns().size());
        for (int column = 0; column < page.columns().size(); column++) {
          ValueType type = page.columns().get(column).type();
          Object value = frame.vectors().get(column).box(row, type.kind());
          cells.add(value == null ? null : GetterValues.text(value, type));
        }
        rows.add(cells);
      }
    }
    return rows;
  }
}
