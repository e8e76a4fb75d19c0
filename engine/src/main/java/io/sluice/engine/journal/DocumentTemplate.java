package io.sluice.engine.journal;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.math.LongMath;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.spi.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The text of a JSON document with its values cut out. In place of each are {@link #MARK}, the
 * number of its column and the style that it was written in, so the text comes back exactly.
 */
final class DocumentTemplate {
  /** JSON has no such character. */
  static final char MARK = '\0';

  /** Begins a template that is the whole text of something other than a JSON object. */
  static final char VERBATIM = '\1';

  /** The value's own text; for a double, the fewest decimal places that give it, and at least 1. */
  static final char PLAIN = 'p';

  /** A double with all the digits that it needs. */
  static final char SHORTEST = 's';

  /** With a number added: a double with so many decimal places. */
  static final char FIXED = 'A';

  /** A double holds every decimal of so many digits. */
  static final int MOST_DIGITS = 15;

  private DocumentTemplate() {}

  /** The documents of some rows. */
  static Column fill(Column templates, List<Column> values, int size) {
    ColumnBuilder documents = new ColumnBuilder(DataType.STRING, size);
    StringBuilder text = new StringBuilder();
    for (int row = 0; row < size; row++) {
      String template = (String) templates.box(row, DataType.STRING);
      if (template == null || template.charAt(0) == VERBATIM) {
        documents.set(row, template == null ? null : template.substring(1));
        continue;
      }
      text.setLength(0);
      int from = 0;
      for (int mark; (mark = template.indexOf(MARK, from)) >= 0; from = mark + 3) {
        append(
            values.get(template.charAt(mark + 1) - 1).box(row, DataType.ANY),
            template.charAt(mark + 2),
            text.append(template, from, mark));
      }
      documents.setObject(row, text.append(template, from, template.length()).toString());
    }
    return documents.build();
  }

  static String shortest(double value) {
    return NumberOutput.toString(value, true);
  }

  private static void append(@Nullable Object value, char style, StringBuilder text) {
    if (!(value instanceof Double real)) {
      text.append(value);
    } else if (style == SHORTEST) {
      text.append(shortest(real));
    } else {
      double size = Math.abs(real);
      int places = style == PLAIN ? 1 : style - FIXED;
      long unit = LongMath.pow(10, places);
      for (; style == PLAIN && Math.rint(size * unit) / unit != size; unit *= 10) {
        places++;
      }
      long digits = (long) Math.rint(size * unit);
      text.append(Math.copySign(1, real) < 0 ? "-" : "").append(digits / unit);
      // The 1 of the unit keeps the leading zeros, and then becomes the point.
      text.append(unit + digits % unit).setCharAt(text.length() - places - 1, '.');
    }
  }
}
