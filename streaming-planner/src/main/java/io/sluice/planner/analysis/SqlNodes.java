package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.SluiceException;
import io.sluice.planner.function.WrittenOrder;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/** Small operations on syntax trees. */
final class SqlNodes {
  private SqlNodes() {}

  static SqlNode alias(SqlNode node, String alias) {
    return alias(node, alias, List.of());
  }

  static SqlNode alias(SqlNode node, String alias, List<String> columns) {
    List<SqlNode> operands = new ArrayList<>(List.of(node));
    Stream.concat(Stream.of(alias), columns.stream())
        .forEach(name -> operands.add(new SqlIdentifier(name, node.getParserPosition())));
    return SqlStdOperatorTable.AS.createCall(node.getParserPosition(), operands);
  }

  /** The name of an item of a select list, which the parser has given to each. */
  static String name(SqlNode item) {
    return SqlValidatorUtil.alias(item, 0);
  }

  /** The validator changes the tree in place, so no call may stand in it twice. */
  static SqlNode copy(SqlNode expression) {
    return requireNonNull(
        expression.accept(
            new SqlShuttle() {
              @Override
              public SqlNode visit(SqlIdentifier name) {
                return name.clone(name.getParserPosition());
              }
            }));
  }

  static boolean contains(@Nullable SqlNode tree, Predicate<SqlNode> test) {
    List<SqlNode> parts =
        tree instanceof SqlCall call
            ? call.getOperandList()
            : tree instanceof SqlNodeList list ? list : List.of();
    return tree != null
        && (test.test(tree) || parts.stream().anyMatch(part -> contains(part, test)));
  }

  static @Nullable SqlNode allOf(List<SqlNode> conditions) {
    return WrittenOrder.keep(
        conditions.stream()
            .reduce(
                (left, right) ->
                    SqlStdOperatorTable.AND.createCall(right.getParserPosition(), left, right))
            .orElse(null));
  }

  static SqlSelect selectAll(@Nullable SqlNode from, SqlParserPos position) {
    SqlNodeList items = new SqlNodeList(position);
    items.add(SqlIdentifier.star(position));
    return new SqlSelect(
        position, null, items, from, null, null, null, null, null, null, null, null, null);
  }

  /** A function's name in capitals; Calcite spells some of its own with a leading dollar. */
  static String functionName(SqlCall call) {
    return call.getOperator().getName().replace("$", "").toUpperCase(Locale.ROOT);
  }

  static SluiceException invalid(SqlNode at, String problem) {
    return SqlText.invalid(at.getParserPosition(), problem);
  }

  static boolean isDistinct(SqlCall aggregate) {
    SqlLiteral quantifier = aggregate.getFunctionQuantifier();
    return quantifier != null && quantifier.getValue() == SqlSelectKeyword.DISTINCT;
  }
}
