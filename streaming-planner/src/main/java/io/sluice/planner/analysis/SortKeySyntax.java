package io.sluice.planner.analysis;

import java.util.EnumSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/**
 * One entry of an ORDER BY. Unless told otherwise a NULL comes last, so that it wins no top place.
 */
record SortKeySyntax(SqlNode value, boolean descending, boolean nullsFirst) {
  static SortKeySyntax of(SqlNode key) {
    boolean placesNulls = key.isA(EnumSet.of(SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST));
    SqlNode directed = placesNulls ? ((SqlCall) key).operand(0) : key;
    boolean descending = directed.getKind() == SqlKind.DESCENDING;
    return new SortKeySyntax(
        descending ? ((SqlCall) directed).operand(0) : directed,
        descending,
        key.getKind() == SqlKind.NULLS_FIRST);
  }
}
