package io.sluice.planner.codegen;

import com.google.common.collect.Lists;
import io.sluice.core.spi.Field;
import io.sluice.planner.fragment.FragmentedRows;
import io.sluice.planner.runtime.DynamicValues;
import io.sluice.planner.runtime.ProgramSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * Writes a {@link RowProgram} of any size, whose loop leaves each row to {@link FragmentedRows}.
 */
final class FragmentedLoop {
  private static final String CLASS_BODY =
      LoopWriter.classBody(
          "private %s rows;".formatted(FragmentedRows.class.getName()),
          "if (rows == null) rows = new %s(this, stampClock, constants);"
              .formatted(FragmentedRows.class.getName()),
          true,
          "if (!rows.compute(inputs, starts, row, outputs, count)) continue;",
          "rows.endBatch();");

  private FragmentedLoop() {}

  /** The {@code numbers} are as for {@link LoopWriter#requireNumber}. */
  static ProgramSource write(
      List<Field> inputs,
      List<RexNode> conditions,
      List<Integer> numbers,
      Map<Integer, RexNode> outputs) {
    List<RelDataType> types = Lists.transform(inputs, input -> RuntimeCalls.type(input.type()));
    RuntimeCalls calls = new RuntimeCalls(false);
    Fragmenter fragments = new Fragmenter(calls);
    ExpressionLowering lowering = new ExpressionLowering(types, calls, fragments);
    List<Integer> tests = new ArrayList<>();
    conditions.forEach(condition -> tests.add(fragments.cut(lowering.condition(condition))));
    numbers.forEach(
        column -> tests.add(fragments.cut(isNumber(new RexInputRef(column, types.get(column))))));
    List<Integer> values =
        outputs.values().stream().map(output -> fragments.cut(lowering.value(output))).toList();
    var unused =
        calls.indexOf(
            new FragmentedRows.Spec(List.copyOf(tests), values, List.copyOf(outputs.keySet())));
    return new ProgramSource(CLASS_BODY, calls.constants());
  }

  /** True for a number or NULL, and otherwise a row error. */
  private static RexNode isNumber(RexNode column) {
    RexNode number = RuntimeCalls.strict(column.getType(), DynamicValues.class, "number", column);
    RexBuilder rex = RuntimeCalls.REX;
    return rex.makeCall(
        SqlStdOperatorTable.EQUALS,
        rex.makeCall(SqlStdOperatorTable.IS_NULL, number),
        rex.makeCall(SqlStdOperatorTable.IS_NULL, column));
  }
}
