package io.sluice.planner.analysis;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlCase;
import org.jspecify.annotations.Nullable;

/**
 * Finds the literals and parameters that a WHERE, HAVING or ON compares a column with. Nothing but
 * their types shapes a plan. Elsewhere a literal may be a label, a position or a window's size.
 */
public final class ComparedLiterals {
  private static final Set<SqlKind> CONNECTIVES =
      EnumSet.of(
          SqlKind.AND,
          SqlKind.OR,
          SqlKind.NOT,
          SqlKind.IS_TRUE,
          SqlKind.IS_FALSE,
          SqlKind.IS_NOT_TRUE,
          SqlKind.IS_NOT_FALSE);
  private static final Set<SqlKind> SETS =
      EnumSet.of(SqlKind.GROUPING_SETS, SqlKind.ROLLUP, SqlKind.CUBE);
  private static final Set<String> TIME_TYPES = Set.of("TIMESTAMP", "DATETIME", "DATE");
  private static final Set<String> TIME_FUNCTIONS = Set.of("TIMESTAMP_MILLIS", "TIMESTAMP_SECONDS");

  /** Nothing but the types of their arguments shapes these. */
  private static final Set<String> PASSING_CALLS =
      Set.of(
          "AS",
          "ROW",
          "CAST",
          "COALESCE",
          "IFNULL",
          "NVL",
          "NULLIF",
          "||",
          "CONCAT",
          "UPPER",
          "LOWER");

  /** A longer list is compiled to a set, which takes literals. */
  private static final int LONGEST_LIST = 7;

  private final List<SqlNode> found = new ArrayList<>();

  private final boolean ofWrite;

  private ComparedLiterals(boolean ofWrite) {
    this.ofWrite = ofWrite;
  }

  /** The query of a write shows no labels, so the values that it computes with count too. */
  public static List<SqlNode> in(SqlNode query, boolean ofWrite) {
    ComparedLiterals literals = new ComparedLiterals(ofWrite);
    literals.query(query);
    return literals.found;
  }

  private void query(@Nullable SqlNode node) {
    if (node instanceof SqlSelect select) {
      query(select.getFrom());
      condition(select.getWhere());
      if (!hasSets(select.getGroup())) {
        condition(select.getHaving());
      }
      if (ofWrite && select.getGroup() == null && !select.isDistinct()) {
        computed(select.getSelectList());
      }
    } else if (ofWrite && node instanceof SqlCall rows && rows.getKind() == SqlKind.VALUES) {
      if (rows.operandCount() <= LONGEST_LIST) {
        rows.getOperandList().forEach(this::computed);
      }
    } else if (node instanceof SqlJoin join) {
      query(join.getLeft());
      query(join.getRight());
      condition(join.getCondition());
    } else if (node instanceof SqlOrderBy ordered) {
      query(ordered.query);
    } else if (node instanceof SqlNodeList list) {
      list.forEach(this::query);
    } else if (node instanceof SqlCall call && call.getKind() != SqlKind.MATCH_RECOGNIZE) {
      call.getOperandList().forEach(this::query);
    }
  }

  private void condition(@Nullable SqlNode node) {
    if (!(node instanceof SqlCall call)) {
      return;
    }
    List<SqlNode> operands = call.getOperandList();
    if (call.isA(CONNECTIVES)) {
      operands.forEach(this::condition);
      return;
    }
    query(call);
    if (operands.stream().noneMatch(ComparedLiterals::hasName)) {
      return;
    }
    if (call.isA(SqlKind.BINARY_COMPARISON) || call.getKind() == SqlKind.BETWEEN) {
      operands.forEach(this::value);
    } else if (call.getKind() == SqlKind.LIKE) {
      value(operands.get(1));
    } else if ((call.getKind() == SqlKind.IN || call.getKind() == SqlKind.NOT_IN)
        && operands.get(1) instanceof SqlNodeList list
        && list.size() <= LONGEST_LIST) {
      list.forEach(this::value);
    }
  }

  private void value(SqlNode node) {
    if (node instanceof SqlLiteral || node instanceof SqlDynamicParam) {
      found.add(node);
    } else if (node instanceof SqlCall row && row.getKind() == SqlKind.ROW) {
      row.getOperandList().forEach(this::value);
    } else if (node instanceof SqlCall call && !hasName(call)) {
      if (call.getKind() == SqlKind.PLUS
          || call.getKind() == SqlKind.MINUS
          || TIME_FUNCTIONS.contains(SqlNodes.functionName(call))) {
        call.getOperandList().stream().filter(operand -> !mayBeText(operand)).forEach(this::value);
      } else if (call.getKind() == SqlKind.CAST
          && call.operand(1) instanceof SqlDataTypeSpec type
          && TIME_TYPES.contains(type.getTypeName().toString().toUpperCase(Locale.ROOT))) {
        value(call.operand(0));
      }
    }
  }

  private void computed(@Nullable SqlNode node) {
    if (node instanceof SqlLiteral || node instanceof SqlDynamicParam) {
      found.add(node);
    } else if (node instanceof SqlNodeList list) {
      list.forEach(this::computed);
    } else if (node instanceof SqlCase choice) {
      choice.getWhenOperands().forEach(this::condition);
      computed(choice.getThenOperands());
      computed(choice.getElseOperand());
    } else if (node instanceof SqlCall call) {
      if (call.isA(SqlKind.BINARY_ARITHMETIC)) {
        call.getOperandList().stream()
            .filter(operand -> !mayBeText(operand))
            .forEach(this::computed);
      } else if (PASSING_CALLS.contains(SqlNodes.functionName(call))) {
        call.getOperandList().forEach(this::computed);
      } else {
        condition(call);
      }
    }
  }

  /** Calcite reads a text in arithmetic as whatever type the call needs. */
  private static boolean mayBeText(SqlNode operand) {
    return operand instanceof SqlCharStringLiteral || operand instanceof SqlDynamicParam;
  }

  /** There a comparison in HAVING may be a key, which is NULL in the sets that lack it. */
  private static boolean hasSets(@Nullable SqlNode groups) {
    if (groups instanceof SqlNodeList list) {
      return list.stream().anyMatch(ComparedLiterals::hasSets);
    }
    return groups instanceof SqlCall call
        && (call.isA(SETS) || call.getOperandList().stream().anyMatch(ComparedLiterals::hasSets));
  }

  private static boolean hasName(@Nullable SqlNode node) {
    return node instanceof SqlIdentifier
        || (node instanceof SqlCall call
            && call.getOperandList().stream().anyMatch(ComparedLiterals::hasName));
  }
}
