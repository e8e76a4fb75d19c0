package io.sluice.planner.analysis;

import io.sluice.core.spi.DataType;
import io.sluice.planner.types.DeclaredTypeSpec;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlStarExclude;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/** Changes, in place, the names and types of a rewritten query's columns. */
final class SetOperands {
  private SetOperands() {}

  /** Calcite expands a {@code *}, and sorts a set operation, by names. So none may repeat. */
  static void nameColumnsApart(SqlNode query) {
    if (query.isA(SqlKind.SET_QUERY) || query instanceof SqlOrderBy) {
      nameColumnsApart(((SqlCall) query).operand(0));
    } else if (query instanceof SqlWith with) {
      nameColumnsApart(with.body);
    } else if (query instanceof SqlSelect select) {
      Set<String> used = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      select
          .getSelectList()
          .replaceAll(
              item ->
                  item instanceof SqlStarExclude
                      ? item
                      : SqlNodes.alias(
                          SqlUtil.stripAs(item),
                          SqlValidatorUtil.uniquify(
                              SqlNodes.name(item), used, SqlValidatorUtil.EXPR_SUGGESTER)));
    }
  }

  /** A recursion's text would otherwise be cut to the length of the literal that it starts from. */
  static void widenText(SqlNode seed) {
    if (seed instanceof SqlSelect select) {
      select.getSelectList().replaceAll(SetOperands::widened);
    } else if (seed.isA(SqlKind.SET_QUERY) || seed.getKind() == SqlKind.VALUES) {
      ((SqlCall) seed).getOperandList().forEach(SetOperands::widenText);
    } else if (seed instanceof SqlCall row && row.getKind() == SqlKind.ROW) {
      for (int index = 0; index < row.operandCount(); index++) {
        row.setOperand(index, widened(row.operand(index)));
      }
    }
  }

  private static SqlNode widened(SqlNode item) {
    if (item.getKind() == SqlKind.AS) {
      return SqlNodes.alias(widened(SqlUtil.stripAs(item)), SqlNodes.name(item));
    }
    SqlParserPos position = item.getParserPosition();
    return item instanceof SqlCharStringLiteral
        ? SqlStdOperatorTable.CAST.createCall(
            position,
            item,
            new SqlDataTypeSpec(new DeclaredTypeSpec(DataType.STRING, position), position))
        : item;
  }
}
