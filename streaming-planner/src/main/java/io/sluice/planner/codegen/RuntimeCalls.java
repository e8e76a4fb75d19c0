package io.sluice.planner.codegen;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.function.RandomOperator;
import io.sluice.planner.runtime.CalciteValues;
import io.sluice.planner.runtime.PerProgram;
import io.sluice.planner.runtime.RowProgram;
import io.sluice.planner.runtime.RunValue;
import io.sluice.planner.types.SluiceTypeFactory;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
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
      Expressions.parameter(RowProgram.class, "program");

  private static final ClassValue<Map<String, Method>> METHODS =
      new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> owner) {
          return Arrays.stream(owner.getMethods())
              .collect(
                  Collectors.toMap(Method::getName, method -> method, (first, later) -> first));
        }
      };

  /** The code of a constant. */
  private record ConstantAt(int index) implements Function<List<Expression>, Expression> {
    @Override
    public Expression apply(List<Expression> operands) {
      return Expressions.arrayIndex(CONSTANTS, Expressions.constant(index));
    }
  }

  private record Inline(NullPolicy nulls, Function<List<Expression>, Expression> code)
      implements ImplementableFunction {
    @Override
    public CallImplementor getImplementor() {
      return RexImpTable.createImplementor(
          (translator, call, arguments) -> code.apply(arguments), nulls, false);
    }

    @Override
    public List<FunctionParameter> getParameters() {
      return List.of();
    }
  }

  private final boolean inOneLoop;
  private final Map<Object, Integer> constants = new LinkedHashMap<>();
  private final Set<String> declarations = new LinkedHashSet<>();
  private final Map<RandomOperator, Integer> draws = new HashMap<>();
  private boolean makesValues;

  /** Only code that is all {@code inOneLoop} has {@link #declarations}. */
  RuntimeCalls(boolean inOneLoop) {
    this.inOneLoop = inOneLoop;
  }

  /** Statements that must come before the loop. */
  Set<String> declarations() {
    return declarations;
  }

  /** A value that is never NULL. It is unboxed once, before the loop. */
  RexNode runValue(RunValue value, RelDataType type) {
    int index = indexOf(value);
    if (!inOneLoop) {
      return unboxPresent(constantAt(index), type);
    }
    ParameterExpression local =
        Expressions.parameter(TYPES.getJavaClass(notNull(type)), "run" + index);
    declarations.add(
        Expressions.toString(
            Expressions.declare(
                Modifier.FINAL, local, unboxed(new ConstantAt(index).apply(List.of()), type))));
    return inline(local.name, notNull(type), NullPolicy.NONE, List.of(), operands -> local);
  }

  /** As {@link #unbox}, for what is never NULL. */
  static RexNode unboxPresent(RexNode boxed, RelDataType type) {
    return inline(
        "present",
        notNull(type),
        NullPolicy.NONE,
        List.of(boxed),
        operands -> unboxed(operands.get(0), type));
  }

  private static Expression unboxed(Expression boxed, RelDataType type) {
    return castTo(
        Expressions.call(CalciteValues.class, unboxing(SluiceTypeFactory.toSluice(type)), boxed),
        TYPES.getJavaClass(notNull(type)));
  }

  List<Object> constants() {
    return List.copyOf(constants.keySet());
  }

  /** A serializable object, typed ANY. */
  RexNode constant(Object value) {
    return constantAt(indexOf(value));
  }

  static RexNode constantAt(int index) {
    return inline(
        "constant" + index,
        notNull(type(DataType.ANY)),
        NullPolicy.NONE,
        List.of(),
        new ConstantAt(index));
  }

  /** The index of the constant that a call is. */
  static OptionalInt constantIn(RexCall call) {
    return call.getOperator() instanceof SqlUserDefinedFunction operator
            && operator.getFunction() instanceof Inline inline
            && inline.code instanceof ConstantAt constant
        ? OptionalInt.of(constant.index)
        : OptionalInt.empty();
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

  static RexNode stampTime() {
    Expression clock = Expressions.parameter(LongSupplier.class, "stampClock");
    return inline(
        "stampTime",
        notNull(type(DataType.DATETIME)),
        NullPolicy.NONE,
        List.of(),
        operands -> Expressions.call(clock, "getAsLong"));
  }

  /** Whether any code reads the row's {@code seed}. */
  boolean draws() {
    return !draws.isEmpty();
  }

  /** The row's seed, and the number of this draw from it. */
  List<RexNode> draw(RandomOperator random) {
    return List.of(
        inline(
            "seed",
            notNull(type(DataType.BIGINT)),
            NullPolicy.NONE,
            List.of(),
            operands -> Expressions.parameter(long.class, "seed")),
        REX.makeExactLiteral(
            BigDecimal.valueOf(draws.computeIfAbsent(random, unused -> draws.size()))));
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

  /** Adds the constant if it is new. */
  int indexOf(Object constant) {
    return constants.computeIfAbsent(constant, unused -> constants.size());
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
  static RexNode inline(
      String name,
      RelDataType type,
      NullPolicy nulls,
      List<RexNode> operands,
      Function<List<Expression>, Expression> code) {
    SqlOperator operator =
        new SqlUserDefinedFunction(
            new SqlIdentifier(name, SqlParserPos.ZERO),
            SqlKind.OTHER_FUNCTION,
            ReturnTypes.explicit(type),
            null,
            null,
            new Inline(nulls, code));
    return REX.makeCall(type, operator, operands);
  }

  private static Method method(Class<?> owner, String name) {
    return requireNonNull(METHODS.get(owner).get(name));
  }
}
