package io.sluice.planner.analysis;

import io.sluice.core.spi.Field;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;

/**
 * Numbers a label that a select list has many times. Calcite makes labels unique by trying one
 * number after the other, which takes it quadratic time.
 */
final class RepeatedLabels {
  private static final int MOST_LEFT_ALONE = 16;
  private static final char MARK = '\0';

  private final Map<String, Integer> uses = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** The next item of the list. */
  SqlNode apart(SqlNode item) {
    String label = SqlNodes.name(item);
    int use = label.isEmpty() ? 0 : uses.merge(label, 1, Integer::sum);
    return use <= MOST_LEFT_ALONE
        ? item
        : SqlNodes.alias(SqlUtil.stripAs(item), label + MARK + use);
  }

  /** A column with the label that was written. */
  static Field asWritten(Field column) {
    int mark = column.name().indexOf(MARK);
    return mark < 0 ? column : new Field(column.name().substring(0, mark), column.type());
  }
}
