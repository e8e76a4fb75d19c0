package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.*;

import com.google.common.collect.Streams;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.spi.Field;
import io.sluice.planner.runtime.CalciteValues;
import io.sluice.planner.runtime.DynamicValues;
import io.sluice.planner.runtime.ProgramSource;
import io.sluice.planner.runtime.RowProgram;
import io.sluice.planner.types.SluiceTypeFactory;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Writes the class body of one {@link RowProgram}, around the statements that Calcite generates.
 */
final class LoopWriter {
  private static final String CLASS_BODY =
      """
      %s
      public int run(
          io.sluice.core.batch.Column[] inputs, long[] starts, int size,
          io.sluice.core.batch.ColumnBuilder[] outputs, int[] selected,
          io.sluice.planner.runtime.RowProgram.Failures failures) {
        final io.sluice.planner.runtime.RowProgram program = this;
        %s
        int count = 0;
        for (int row = 0; row < size; row++) {
          %s
          try {
            %s
            selected[count++] = row;
          } catch (RuntimeException failure) {
            failures.add(row, failure);
          }
        }
        %s
        return count;
      }
      """;

  /**
   * In operands. Up to here a CASE is left to Calcite, which shares subexpressions among branches.
   */
  private static final int LONGEST_CASE = 129;

  private static final ParameterExpression COUNT = Expressions.parameter(int.class, "count");
  private static final ParameterExpression PASSES = Expressions.parameter(boolean.class, "passes");

  private final List<Field> inputs;
  private final ExpressionLowering lowering;

  /** A column is no longer nullable once a condition has left its NULLs out. */
  private final List<RelDataType> types = new ArrayList<>();

  private final StatementWriter writer = new StatementWriter(types, String::valueOf);
  private final StringBuilder body = new StringBuilder("boolean passes;\n");

  LoopWriter(List<Field> inputs, boolean nullable) {
    this.inputs = inputs;
    inputs.forEach(
        input -> types.add(TYPES.enforceTypeWithNullability(type(input.type()), nullable)));
    this.lowering = new ExpressionLowering(types);
  }

  /** The class around statements for one row, which {@code continue} unless it passes. */
  static String classBody(
      String fields, String prologue, boolean yields, String statements, String epilogue) {
    return CLASS_BODY.formatted(
        fields, prologue, yields ? "if (!goesOn(row)) break;" : "", statements, epilogue);
  }

  /** Conditions are tested in order, and none after the first that is not true. */
  void require(RexNode condition) {
    // Calcite's code boxes a number that may be NULL.
    for (int column : RelOptUtil.InputFinder.bits(condition)) {
      if (types.get(column).isNullable()
          && ColumnStorage.of(inputs.get(column).type()) != ColumnStorage.OBJECT
          && Fallibility.cannotFail(condition)
          && Strong.isNotTrue(condition, ImmutableBitSet.of(column))) {
        body.append("if (%s.isNull(row)) continue;\n".formatted(writer.column(column).name));
        types.set(column, notNull(types.get(column)));
      }
    }
    test(lowering.condition(condition));
    body.append("if (!passes) continue;\n");
  }

  /** Makes it a row error if an ANY column has anything but a number or NULL. */
  void requireNumber(int column) {
    body.append(
        Expressions.toString(
            Expressions.statement(
                Expressions.call(DynamicValues.class, "checkNumber", writer.read(column)))));
  }

  /** Computes the expressions into the output columns that they are mapped to. */
  void compute(Map<Integer, RexNode> outputs) {
    Map<Integer, RexNode> together = new LinkedHashMap<>();
    outputs.forEach(
        (column, expression) -> {
          writer.declare(
              "final %s output%d = outputs[%2$d];"
                  .formatted(ColumnBuilder.class.getName(), column));
          RexNode value = lowering.value(expression);
          if (isNumberOrNull(value) || isLongCase(value)) {
            choose(value, result -> writeBranch(column, result));
          } else {
            together.put(column, value);
          }
        });
    write(together);
  }

  /** A CASE that Calcite's code would box on every row. An aggregate's FILTER is one. */
  private static boolean isNumberOrNull(RexNode value) {
    return value.isA(SqlKind.CASE)
        && ((RexCall) value).getOperands().stream().anyMatch(RexLiteral::isNullLiteral)
        && ColumnStorage.of(SluiceTypeFactory.toSluice(value.getType())) != ColumnStorage.OBJECT;
  }

  /** Calcite nests each branch in the one before, which takes it cubic time. */
  private static boolean isLongCase(RexNode value) {
    return value.isA(SqlKind.CASE) && ((RexCall) value).getOperands().size() > LONGEST_CASE;
  }

  /** Lets each branch of a CASE deliver its own result. */
  private void choose(RexNode choice, Consumer<RexNode> delivery) {
    List<RexNode> branches = ((RexCall) choice).getOperands();
    body.append("do {\n");
    for (int when = 0; when < branches.size() - 1; when += 2) {
      test(branches.get(when));
      body.append("if (passes) {\n");
      delivery.accept(branches.get(when + 1));
      body.append("break;\n}\n");
    }
    delivery.accept(branches.get(branches.size() - 1));
    body.append("} while (false);\n");
  }

  private void writeBranch(int column, RexNode result) {
    if (RexLiteral.isNullLiteral(result)) {
      body.append("output%d.setNull(count);\n".formatted(column));
    } else {
      write(Map.of(column, result));
    }
  }

  private void test(RexNode lowered) {
    if (isLongCase(lowered)) {
      choose(lowered, this::test);
      return;
    }
    body.append(
        writer.statements(
            List.of(REX.makeCall(SqlStdOperatorTable.IS_TRUE, lowered)),
            values -> List.of(Expressions.statement(Expressions.assign(PASSES, values.get(0))))));
  }

  private void write(Map<Integer, RexNode> lowered) {
    body.append(
        writer.statements(
            List.copyOf(lowered.values()),
            values ->
                Streams.zip(
                        lowered.keySet().stream(),
                        values.stream(),
                        (column, value) ->
                            Expressions.statement(
                                write(
                                    Expressions.parameter(ColumnBuilder.class, "output" + column),
                                    value)))
                    .toList()));
  }

  ProgramSource source() {
    lowering.declarations().forEach(writer::declare);
    if (lowering.draws()) {
      body.insert(
          0, "final long seed = java.util.concurrent.ThreadLocalRandom.current().nextLong();\n");
    }
    // A loop over numbers alone is quick, and a yield point would keep it from being unrolled.
    boolean yields = writer.readsObjects() || lowering.makesValues();
    return new ProgramSource(
        classBody(writer.fields(), writer.prologue(), yields, body.toString(), ""),
        lowering.constants());
  }

  private static Expression write(Expression output, Expression value) {
    Type type = value.getType();
    if (type == double.class || type == float.class) {
      return Expressions.call(
          output, "setDouble", COUNT, Expressions.convert_(value, double.class));
    }

    if (type == boolean.class) {
      return Expressions.call(
          output,
          "setLong",
          COUNT,
          Expressions.condition(value, Expressions.constant(1L), Expressions.constant(0L)));
    }
    if (Primitive.is(type)) {
      return Expressions.call(output, "setLong", COUNT, Expressions.convert_(value, long.class));
    }
    return Expressions.call(
        CalciteValues.class,
        "write",
        output,
        COUNT,
        Expressions.convert_(Expressions.box(value), Object.class));
  }
}
