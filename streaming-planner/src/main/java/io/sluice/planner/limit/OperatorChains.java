package io.sluice.planner.limit;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * Makes the tree of a sequence of operands and operators. Calcite takes quadratic time for that, or
 * cubic with BETWEEN, and gives a tree as deep as the chain is long.
 */
public final class OperatorChains {
  private static final int LONGEST_LEFT_TO_CALCITE = 64;

  /** Ties together arms of a long UNION ALL, below the call that stands for all of it. */
  private static final SqlOperator LINK =
      new SqlSetOperator(
          "UNION ALL", SqlKind.UNION, SqlStdOperatorTable.UNION_ALL.getLeftPrec(), true) {
        /** Calcite would put the operator that it finds by this name in its place. */
        @Override
        public RelDataType deriveType(
            SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
          call.getOperandList().forEach(side -> validator.deriveType(scope, side));
          return validateOperands(validator, scope, call);
        }
      };

  private OperatorChains() {}

  public static @Nullable SqlNode toTree(List<@Nullable Object> items) {
    if (items.size() <= LONGEST_LEFT_TO_CALCITE) {
      return SqlParserUtil.toTree(items);
    }
    Planning.check();
    for (SqlOperator connective : List.of(SqlStdOperatorTable.OR, SqlStdOperatorTable.AND)) {
      List<Integer> places = placesOf(connective, items);
      if (!places.isEmpty()) {
        return balanced(items, places, 0, places.size());
      }
    }
    for (SqlOperator union : List.of(SqlStdOperatorTable.UNION_ALL, SqlStdOperatorTable.UNION)) {
      List<Integer> places = placesOf(union, items);
      if (2 * places.size() + 1 == items.size()) {
        return balanced(items, places, 0, places.size());
      }
    }
    // At most half of the operators bind more tightly than the chain's own in a sum of products.
    PlanningLimit.EXPRESSION_DEPTH.check(items.size() / 8);
    return SqlParserUtil.toTree(items);
  }

  /** Whether the side of a UNION ALL is only some arms of it. A long one is to be one operator. */
  public static boolean isLink(SqlNode side) {
    return side instanceof SqlCall call && call.getOperator().equals(LINK);
  }

  /** Where the operator stands, but for the AND of each BETWEEN. */
  private static List<Integer> placesOf(SqlOperator wanted, List<@Nullable Object> items) {
    List<Integer> places = new ArrayList<>();
    int betweens = 0;
    for (int index = 0; index < items.size(); index++) {
      if (items.get(index) instanceof SqlParserUtil.ToTreeListItem item) {
        if (item.getOperator().getKind() == SqlKind.BETWEEN) {
          betweens++;
        } else if (betweens > 0 && item.getOperator().getKind() == SqlKind.AND) {
          betweens--;
        } else if (item.getOperator().equals(wanted)) {
          places.add(index);
        }
      }
    }
    return places;
  }

  /** The tree of the operands from number {@code first} to {@code last}, both included. */
  private static SqlNode balanced(
      List<@Nullable Object> items, List<Integer> places, int first, int last) {
    if (first == last) {
      int from = first == 0 ? 0 : places.get(first - 1) + 1;
      int to = first == places.size() ? items.size() : places.get(first);
      Planning.check();
      return requireNonNull(toTree(new ArrayList<>(items.subList(from, to))));
    }
    boolean whole = last - first == places.size();
    SqlOperator operator =
        ((SqlParserUtil.ToTreeListItem) requireNonNull(items.get(places.get(first)))).getOperator();
    // The last arm of a union may be the step of a recursion.
    int middle = whole && operator.getKind() == SqlKind.UNION ? last - 1 : (first + last) / 2;
    var item = (SqlParserUtil.ToTreeListItem) requireNonNull(items.get(places.get(middle)));
    List<SqlNode> sides =
        List.of(balanced(items, places, first, middle), balanced(items, places, middle + 1, last));
    boolean links = !whole && operator.equals(SqlStdOperatorTable.UNION_ALL);
    return (links ? LINK : operator).createCall(item.getPos().plusAll(sides), sides);
  }
}
