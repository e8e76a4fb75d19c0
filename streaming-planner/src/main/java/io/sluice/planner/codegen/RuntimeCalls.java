package io.sluice.planner.codegen;

import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.runtime.CalciteValues;
import io.sluice.planner.runtime.PerProgram;
import io.sluice.planner.runtime.RowProgram;
import io.sluice.planner.runtime.RunValue;
import io.sluice.planner.types.SluiceTypeFactory;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.adapter.enumerable.CallImplementor;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.adapter.enumerable.NullPolicy;
import org.apache.calcite.adapter.enumerable.RexImpTable;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;

/** Makes expressions that call Sluice's own runtime, and collects the constants that they need. */
final class RuntimeCalls {
  static final SluiceTypeFactory TYPES = SluiceTypeFactory.INSTANCE;
  static final RexBuilder REX = new RexBuilder(TYPES);

  static final ParameterExpression ROW = Expressions.parameter(int.class, "row");
  static final ParameterExpression STARTS = Expressions.parameter(long[].class, "starts");
  private static final ParameterExpression CONSTANTS =
      Expressions.parameter(Object[].class, "constants");

  private static final ParameterExpression PROGRAM =
      Expressions.parameter(RowProgram.class, "this");

  private final List<Object> constants = new ArrayList<>();
  private final Set<String> declarations = new LinkedHashSet<>();
  private boolean makesValues;

  /** Statements that must come before the loop. */
  Set<String> declarations() {
    return declarations;
  }

  /** A value that is never NULL. It is unboxed once, before the loop. */
  RexNode runValue(RunValue value, RelDataType type) {
    Type javaType = TYPES.getJavaClass(notNull(type));
    Expression boxed = Expressions.arrayIndex(CONSTANTS, Expressions.constant(indexOf(value)));
    ParameterExpression local = Expressions.parameter(javaType, "run" + indexOf(value));
    DataType boxedType = SluiceTypeFactory.toSluice(type);
    declarations.add(
        Expressions.toString(
            Expressions.declare(
                Modifier.FINAL,
                local,
                castTo(
                    Expressions.call(CalciteValues.class, unboxing(boxedType), boxed), javaType))));
    return inline(local.name, notNull(type), NullPolicy.NONE, List.of(), operands -> local);
  }

  List<Object> constants() {
    return List.copyOf(constants);
  }

  /** A serializable object, typed ANY. */
  RexNode constant(Object value) {
    int index = indexOf(value);
    return inline(
        "constant" + index,
        notNull(type(DataType.ANY)),
        NullPolicy.NONE,
        List.of(),
        operands -> Expressions.arrayIndex(CONSTANTS, Expressions.constant(index)));
  }

  /** Whether any code calls {@link RowProgram#made}. */
  boolean makesValues() {
    return makesValues;
  }

  /** The result of a call, which counts towards its row's memory if it can be large. */
  RexNode made(RexNode value) {
    return value instanceof RexCall && !SluiceTypeFactory.isAny(value.getType())
        ? copied(value, 0, 1)
        : value;
  }

  /** An argument that its function copies so many times. Each position counts by itself. */
  RexNode copied(RexNode value, int position, int times) {
    if (!canBeLarge(value.getType()) || RexLiteral.isNullLiteral(value)) {
      return value;
    }
    makesValues = true;
    return inline(
        "made " + position + " " + times,
        value.getType(),
        NullPolicy.NONE,
        List.of(value),
        operands ->
            Expressions.convert_(
                Expressions.call(
                    PROGRAM,
                    method(RowProgram.class, "made"),
                    operands.get(0),
                    Expressions.constant(times)),
                operands.get(0).getType()));
  }

  static boolean canBeLarge(RelDataType type) {
    return SqlTypeUtil.isString(type)
        || SqlTypeUtil.isArray(type)
        || type.isStruct()
        || SluiceTypeFactory.isAny(type);
  }

  static RexNode rowtime() {
    return inline(
        "rowtime",
        notNull(type(DataType.DATETIME)),
        NullPolicy.NONE,
        List.of(),
        operands -> Expressions.arrayIndex(STARTS, ROW));
  }

  /**
   * As {@link #strict}, for a method of an object that the running program has to itself. Calls
   * with equal {@code shared} operands are on the same object.
   */
  RexNode stateful(
      RelDataType type, Class<?> owner, RexNode shared, String name, List<RexNode> operands) {
    List<RexNode> all = new ArrayList<>(operands);
    all.add(0, constant(new PerProgram(owner, shared.toString())));
    return strict(type, owner, name, all.toArray(RexNode[]::new));
  }

  /** A static method that is not called, and gives NULL, when an argument is NULL. */
  static RexNode strict(RelDataType type, Class<?> owner, String name, RexNode... operands) {
    Method method = method(owner, name);
    boolean nullable = !method.getReturnType().isPrimitive() || anyNullable(List.of(operands));
    return call(
        TYPES.enforceTypeWithNullability(type, nullable),
        NullPolicy.STRICT,
        method,
        List.of(operands));
  }

  /** A static method that takes NULL arguments as null. */
  static RexNode lenient(RelDataType type, Class<?> owner, String name, List<RexNode> operands) {
    Method method = method(owner, name);
    return call(
        TYPES.enforceTypeWithNullability(type, !method.getReturnType().isPrimitive()),
        NullPolicy.NONE,
        method,
        operands);
  }

  /** A Java cast between primitives, for conversions that cannot fail. */
  static RexNode widen(RexNode value, RelDataType type) {
    Type primitive = TYPES.getJavaClass(notNull(type));
    return inline(
        "widen to " + type.getSqlTypeName(),
        TYPES.enforceTypeWithNullability(type, value.getType().isNullable()),
        NullPolicy.STRICT,
        List.of(value),
        operands -> Expressions.convert_(operands.get(0), primitive));
  }

  /** The value in its boxed form, typed ANY. */
  static RexNode box(RexNode value) {
    return SluiceTypeFactory.isAny(value.getType())
        ? value
        : lenient(type(DataType.ANY), CalciteValues.class, "box", List.of(value));
  }

  /** The reverse of {@link #box}. */
  static RexNode unbox(RexNode boxed, RelDataType type) {
    DataType boxedType = SluiceTypeFactory.toSluice(type);
    return boxedType.kind() == TypeKind.ANY
        ? boxed
        : strict(type, CalciteValues.class, unboxing(boxedType), boxed);
  }

  private static String unboxing(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> "toBoolean";
      case FLOAT -> "toDouble";
      case BYTEA -> "toByteString";
      default -> ColumnStorage.of(type) == ColumnStorage.LONG ? "toLong" : "same";
    };
  }

  private int indexOf(Object constant) {
    if (!constants.contains(constant)) {
      constants.add(constant);
    }
    return constants.indexOf(constant);
  }

  static RelDataType type(DataType type) {
    return TYPES.toCalcite(type);
  }

  static RelDataType notNull(RelDataType type) {
    return TYPES.enforceTypeWithNullability(type, false);
  }

  static boolean anyNullable(List<RexNode> operands) {
    return operands.stream().anyMatch(operand -> operand.getType().isNullable());
  }

  private static RexNode call(
      RelDataType type, NullPolicy nulls, Method method, List<RexNode> operands) {
    Type result = TYPES.getJavaClass(notNull(type));
    return inline(
        method.getDeclaringClass().getSimpleName() + "." + method.getName(),
        type,
        nulls,
        operands,
        arguments -> castTo(invoke(method, arguments), result));
  }

  private static Expression invoke(Method method, List<Expression> arguments) {
    return Modifier.isStatic(method.getModifiers())
        ? Expressions.call(method, adapt(method, arguments))
        : Expressions.call(
            castTo(arguments.get(0), method.getDeclaringClass()),
            method,
            adapt(method, arguments.subList(1, arguments.size())));
  }

  private static List<Expression> adapt(Method method, List<Expression> arguments) {
    if (method.isVarArgs()) {
      return List.of(
          Expressions.newArrayInit(
              Object.class, arguments.stream().map(Expressions::box).toList()));
    }
    Class<?>[] parameters = method.getParameterTypes();
    return IntStream.range(0, parameters.length)
        .mapToObj(i -> castTo(arguments.get(i), parameters[i]))
        .toList();
  }

  private static Expression castTo(Expression value, Type type) {
    if (value.getType().equals(type)) {
      return value;
    }
    boolean primitive = Primitive.is(value.getType());
    if (primitive != Primitive.is(type)) {
      return primitive
          ? Expressions.convert_(Expressions.box(value), type)
          : EnumUtils.convert(value, type);
    }
    return Expressions.convert_(value, type);
  }

  /**
   * The name must tell the code apart: calls with one name and equal operands are computed once.
   */
  private static RexNode inline(
      String name,
      RelDataType type,
      NullPolicy nulls,
      List<RexNode> operands,
      Function<List<Expression>, Expression> code) {
    ImplementableFunction function =
        new ImplementableFunction() {
          @Override
          public CallImplementor getImplementor() {
            return RexImpTable.createImplementor(
                (translator, call, arguments) -> code.apply(arguments), nulls, false);
          }

          @Override
          public List<FunctionParameter> getParameters() {
            return List.of();
          }
        };
    SqlOperator operator =
        new SqlUserDefinedFunction(
            new SqlIdentifier(name, SqlParserPos.ZERO),
            SqlKind.OTHER_FUNCTION,
            ReturnTypes.explicit(type),
            null,
            null,
            function);
    return REX.makeCall(type, operator, operands);
  }

  private static Method method(Class<?> owner, String name) {
    return Arrays.stream(owner.getMethods())
        .filter(method -> method.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
