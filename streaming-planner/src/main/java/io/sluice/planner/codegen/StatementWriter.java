package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.*;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.runtime.CalciteValues;
import io.sluice.planner.runtime.JsonReads;
import io.sluice.planner.types.SluiceConformance;
import io.sluice.planner.types.SluiceTypeFactory;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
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
import org.apache.calcite.linq4j.tree.Shuttle;
import org.apache.calcite.linq4j.tree.Statement;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexUtil;
import org.jspecify.annotations.Nullable;

/** Has Calcite write the Java statements that compute lowered expressions for one row. */
final class StatementWriter {
  private final List<RelDataType> types;
  private final IntFunction<String> place;
  private final StringBuilder fields = new StringBuilder();
  private final Set<String> prologue =
      new LinkedHashSet<>(
          List.of(
              "final org.apache.calcite.DataContext root ="
                  + " io.sluice.planner.runtime.CalciteValues.CONTEXT;"));
  private final Map<Type, ParameterExpression> helpers = new HashMap<>();
  private boolean readsObjects;

  /**
   * @param types those of the columns, as they are whenever statements are written
   * @param place gives the code for a column's index among the {@code inputs}
   */
  StatementWriter(List<RelDataType> types, IntFunction<String> place) {
    this.types = types;
    this.place = place;
  }

  /** A block that computes the expressions, and ends with what is to be done with their values. */
  String statements(List<RexNode> lowered, Function<List<Expression>, List<Statement>> use) {
    Planning.check();
    BlockBuilder block =
        new BlockBuilder() {
          private int names;

          /** Calcite tries each number in turn, and searches all variables for each. */
          @Override
          public String newName(String suggestion) {
            return suggestion + "_" + names++;
          }
        };
    use.apply(translate(lowered, block)).forEach(block::add);
    return text(block);
  }

  /** Adds a statement to the {@link #prologue}. */
  void declare(String declaration) {
    prologue.add(declaration);
  }

  boolean readsObjects() {
    return readsObjects;
  }

  /** The members of the class that the statements so far need. */
  String fields() {
    return fields.toString();
  }

  /** What must come before the statements so far, once for a batch. */
  String prologue() {
    return String.join("\n", prologue);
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

  Expression read(int column) {
    RelDataType type = types.get(column);
    Type javaType = TYPES.getJavaClass(notNull(type));
    ColumnStorage storage = ColumnStorage.of(SluiceTypeFactory.toSluice(type));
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

  ParameterExpression column(int column) {
    prologue.add(
        "final %s column%d = inputs[%s];"
            .formatted(Column.class.getName(), column, place.apply(column)));
    return Expressions.parameter(Column.class, "column" + column);
  }

  /** Where the row's value is among the {@link ObjectColumn#entries}. */
  private Expression entry(int column) {
    prologue.add(
        "final int[] ids%2$d = ((%1$s) inputs[%3$s]).dictionary() == null ? null : ((%1$s) inputs[%3$s]).ids();"
            .formatted(ObjectColumn.class.getName(), column, place.apply(column)));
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
        "final %s values%d = ((%s) inputs[%s]).%s();"
            .formatted(
                array.getTypeName(),
                column,
                holder.getName(),
                place.apply(column),
                holder == ObjectColumn.class ? "entries" : "values"));
    return Expressions.parameter(array, "values" + column);
  }

  /** Calcite makes a new helper, with an empty cache, at each call. One for the program will do. */
  private String text(BlockBuilder block) {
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
                ? helpers.computeIfAbsent(creation.type, StatementWriter.this::declareHelper)
                : super.visit(creation, arguments, members);
          }
        };
    return Expressions.toString(block.toBlock().accept(sharingHelpers));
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
