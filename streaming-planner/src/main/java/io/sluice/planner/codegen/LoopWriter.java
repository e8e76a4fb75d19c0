package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.*;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.spi.Field;
import io.sluice.planner.runtime.CalciteValues;
import io.sluice.planner.runtime.DynamicValues;
import io.sluice.planner.runtime.JsonReads;
import io.sluice.planner.runtime.ProgramSource;
import io.sluice.planner.runtime.RowProgram;
import io.sluice.planner.types.SluiceConformance;
import io.sluice.planner.types.SluiceTypeFactory;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.RexToLixTranslator;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.linq4j.function.Deterministic;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.MemberDeclaration;
import org.apache.calcite.linq4j.tree.NewExpression;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.linq4j.tree.Shuttle;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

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
        final org.apache.calcite.DataContext root = io.sluice.planner.runtime.CalciteValues.CONTEXT;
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

  private final StringBuilder fields = new StringBuilder();
  private final Set<String> prologue = new LinkedHashSet<>();
  private final StringBuilder body = new StringBuilder("boolean passes;\n");
  private final Map<Type, ParameterExpression> helpers = new HashMap<>();
  private boolean readsObjects;

  LoopWriter(List<Field> inputs, boolean nullable) {
    this.inputs = inputs;
    inputs.forEach(
        input -> types.add(TYPES.enforceTypeWithNullability(type(input.type()), nullable)));
    this.lowering = new ExpressionLowering(types);
  }

  List<Field> inputs() {
    return inputs;
  }

  /** Conditions are tested in order, and none after the first that is not true. */
  void require(RexNode condition) {
    // Calcite's code boxes a number that may be NULL.
    for (int column : RelOptUtil.InputFinder.bits(condition)) {
      if (types.get(column).isNullable()
          && ColumnStorage.of(inputs.get(column).type()) != ColumnStorage.OBJECT
          && Fallibility.cannotFail(condition)
          && Strong.isNotTrue(condition, ImmutableBitSet.of(column))) {
        body.append("if (%s.isNull(row)) continue;\n".formatted(column(column).name));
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
                Expressions.call(DynamicValues.class, "checkNumber", read(column)))));
  }

  /** Computes the expressions into the output columns that they are mapped to. */
  void compute(Map<Integer, RexNode> outputs) {
    Map<Integer, RexNode> together = new LinkedHashMap<>();
    outputs.forEach(
        (column, expression) -> {
          prologue.add(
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
    BlockBuilder block = new BlockBuilder();
    RexNode isTrue = REX.makeCall(SqlStdOperatorTable.IS_TRUE, lowered);
    block.add(
        Expressions.statement(
            Expressions.assign(PASSES, translate(List.of(isTrue), block).get(0))));
    append(block);
  }

  private void write(Map<Integer, RexNode> lowered) {
    BlockBuilder block = new BlockBuilder();
    Iterator<Expression> values = translate(List.copyOf(lowered.values()), block).iterator();
    for (int column : lowered.keySet()) {
      block.add(
          Expressions.statement(
              write(Expressions.parameter(ColumnBuilder.class, "output" + column), values.next())));
    }
    append(block);
  }

  ProgramSource source() {
    prologue.addAll(lowering.declarations());
    // A loop over numbers alone is quick, and a yield point would keep it from being unrolled.
    String yieldPoint = readsObjects || lowering.makesValues() ? "if (!goesOn(row)) break;" : "";
    return new ProgramSource(
        CLASS_BODY.formatted(fields, String.join("\n", prologue), yieldPoint, body),
        lowering.constants());
  }

  private List<Expression> translate(List<RexNode> expressions, BlockBuilder block) {
    // RexProgramBuilder would simplify, and so undo the guards that lowering has added.
    RelDataType inputRow =
        TYPES.createStructType(
            List.copyOf(types), IntStream.range(0, types.size()).mapToObj(i -> "c" + i).toList());
    List<RexNode> all = new ArrayList<>(REX.identityProjects(inputRow));
    List<RexLocalRef> results = new ArrayList<>();
    for (RexNode expression : expressions) {
      results.add(
          new RexLocalRef(
              expression instanceof RexInputRef input ? input.getIndex() : all.size(),
              expression.getType()));
      if (!(expression instanceof RexInputRef)) {
        all.add(expression);
      }
    }
    RexProgram program =
        new RexProgram(inputRow, all, results, null, RexUtil.createStructType(TYPES, expressions));
    return RexToLixTranslator.translateProjects(
        program,
        TYPES,
        SluiceConformance.INSTANCE,
        block,
        null,
        null,
        DataContext.ROOT,
        (unused, column, storage) -> read(column),
        null);
  }

  private Expression read(int column) {
    RelDataType type = types.get(column);
    Type javaType = TYPES.getJavaClass(notNull(type));
    ColumnStorage storage = ColumnStorage.of(inputs.get(column).type());
    Expression value =
        Expressions.arrayIndex(
            values(column, storage), storage == ColumnStorage.OBJECT ? entry(column) : ROW);
    if (storage == ColumnStorage.OBJECT) {
      readsObjects = true;
      return javaType == ByteString.class
          ? Expressions.call(CalciteValues.class, "toByteString", value)
          : Expressions.convert_(value, javaType);
    }
    value =
        javaType == boolean.class
            ? Expressions.notEqual(value, Expressions.constant(0L))
            : Expressions.convert_(value, javaType);
    if (!type.isNullable()) {
      return value;
    }

    Expression boxed = Expressions.box(value);
    return Expressions.condition(
        Expressions.call(column(column), "isNull", ROW),
        Expressions.constant(null, boxed.getType()),
        boxed);
  }

  private ParameterExpression column(int column) {
    prologue.add("final %s column%d = inputs[%2$d];".formatted(Column.class.getName(), column));
    return Expressions.parameter(Column.class, "column" + column);
  }

  /** Where the row's value is among the {@link ObjectColumn#entries}. */
  private Expression entry(int column) {
    prologue.add(
        "final int[] ids%2$d = ((%s) inputs[%d]).dictionary() == null ? null : ((%1$s) inputs[%2$d]).ids();"
            .formatted(ObjectColumn.class.getName(), column));
    ParameterExpression ids = Expressions.parameter(int[].class, "ids" + column);
    return Expressions.condition(
        Expressions.equal(ids, Expressions.constant(null)), ROW, Expressions.arrayIndex(ids, ROW));
  }

  private ParameterExpression values(int column, ColumnStorage storage) {
    return switch (storage) {
      case LONG -> values(column, long[].class, LongColumn.class);
      case DOUBLE -> values(column, double[].class, DoubleColumn.class);
      case OBJECT -> values(column, Object[].class, ObjectColumn.class);
    };
  }

  private ParameterExpression values(int column, Class<?> array, Class<? extends Column> holder) {
    prologue.add(
        "final %s values%d = ((%s) inputs[%2$d]).%4$s();"
            .formatted(
                array.getTypeName(),
                column,
                holder.getName(),
                holder == ObjectColumn.class ? "entries" : "values"));
    return Expressions.parameter(array, "values" + column);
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

  /** Calcite makes a new helper, with an empty cache, at each call. One for the program will do. */
  private void append(BlockBuilder block) {
    Shuttle sharingHelpers =
        new Shuttle() {
          @Override
          public Expression visit(
              NewExpression creation,
              List<Expression> arguments,
              @Nullable List<MemberDeclaration> members) {
            return arguments.isEmpty()
                    && members == null
                    && Types.toClass(creation.type).isAnnotationPresent(Deterministic.class)
                ? helpers.computeIfAbsent(creation.type, LoopWriter.this::declareHelper)
                : super.visit(creation, arguments, members);
          }
        };
    body.append(Expressions.toString(block.toBlock().accept(sharingHelpers)));
  }

  private ParameterExpression declareHelper(Type type) {
    ParameterExpression helper = Expressions.parameter(type, "helper" + helpers.size());
    fields.append(
        "private final %s %s = new %1$s();\n"
            .formatted(
                (type == JsonReads.class.getSuperclass() ? JsonReads.class : Types.toClass(type))
                    .getCanonicalName(),
                helper.name));
    return helper;
  }
}
