package io.sluice.engine.log;

import io.sluice.connectors.intake.Events;
import io.sluice.connectors.intake.Excerpts;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.JsonText;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;

/** Events that come as rows, from an INSERT or from history, and not from a decoder. */
public final class RowEvents {
  private RowEvents() {}

  /** Of rows that are made to {@link #fit} the fields. */
  public static Events of(Rows given, List<Field> fields) {
    return of(new SentRows(given, null), fields);
  }

  public static Events of(SentRows sent, List<Field> fields) {
    Rows rows = fit(sent.rows(), fields);
    Rows later = sent.later() == null ? null : fit(sent.later(), fields);
    return new Events(rows, later, List.of(), row -> show(rows, row, fields), row -> "");
  }

  public static String show(Rows rows, int row, List<Field> fields) {
    return Excerpts.of(
        JsonText.of(rows.box(row, fields), DataType.struct(fields))
            .getBytes(StandardCharsets.UTF_8));
  }

  /** Rows of a stream's declared columns, for a definition from before or after an ALTER. */
  private static Rows fit(Rows rows, List<Field> fields) {
    if (rows.columns().size() == fields.size()) {
      return rows;
    }
    return new Rows(
        rows.size(),
        IntStream.range(0, fields.size())
            .mapToObj(
                column ->
                    column < rows.columns().size()
                        ? rows.column(column)
                        : Column.ofNulls(fields.get(column).type(), rows.size()))
            .toList());
  }
}
