package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.ArithmeticLowering.retyped;
import static io.sluice.planner.codegen.RuntimeCalls.*;
import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.fragment.ChoiceSpec;
import io.sluice.planner.fragment.ConnectiveSpec;
import io.sluice.planner.fragment.ListSpec;
import io.sluice.planner.function.AliasOrFieldOperator;
import io.sluice.planner.function.ArrayOperator;
import io.sluice.planner.function.ConstantOperator;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.function.FloatOperator;
import io.sluice.planner.function.InMillisOperator;
import io.sluice.planner.function.ObjectFunction;
import io.sluice.planner.function.Placeholders;
import io.sluice.planner.function.RandomOperator;
import io.sluice.planner.function.ReadTimeOperator;
import io.sluice.planner.function.RowtimeOperator;
import io.sluice.planner.function.SharedOperands;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.function.WindowBound;
import io.sluice.planner.function.WrittenOrder;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.runtime.CalciteValues;
import io.sluice.planner.runtime.DynamicValues;
import io.sluice.planner.runtime.Nested;
import io.sluice.planner.runtime.RandomSequence;
import io.sluice.planner.runtime.RunValue;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a validated expression into one for which Calcite generates the right code. Left alone,
 * it wraps on overflow, evaluates both sides of AND, and guesses at the types of ANY values. A
 * result may have a more exact type than the expression had.
 */
final class ExpressionLowering {
  /** From this many values on, an IN list is a set: a chain of comparisons is slow and long. */
  private static final int SET_THRESHOLD = 8;

  /** Java source cannot hold a string literal of more than 64 KiB. */
  private static final int LONGEST_LITERAL = 1000;

  private static final Set<SqlKind> NEVER_FAIL =
      EnumSet.of(
          SqlKind.AND,
          SqlKind.OR,
          SqlKind.NOT,
          SqlKind.IS_NULL,
          SqlKind.IS_NOT_NULL,
          SqlKind.IS_TRUE,
          SqlKind.IS_FALSE,
          SqlKind.IS_NOT_TRUE,
          SqlKind.IS_NOT_FALSE,
          SqlKind.EQUALS,
          SqlKind.NOT_EQUALS,
          SqlKind.LESS_THAN,
          SqlKind.LESS_THAN_OR_EQUAL,
          SqlKind.GREATER_THAN,
          SqlKind.GREATER_THAN_OR_EQUAL);

  private final RuntimeCalls calls;
  private final CastLowering casts;
  private final ArithmeticLowering arithmetic;
  private final FunctionLowering functions;
  private final @Nullable Fragmenter fragments;
  private final IdentityHashMap<RexNode, RexNode> lowered = new IdentityHashMap<>();
  private final List<RelDataType> inputTypes;

  ExpressionLowering(List<RelDataType> inputTypes) {
    this(inputTypes, new RuntimeCalls(true), null);
  }

  /** With {@code fragments}, every result is small. */
  ExpressionLowering(
      List<RelDataType> inputTypes, RuntimeCalls calls, @Nullable Fragmenter fragments) {
    this.inputTypes = inputTypes;
    this.calls = calls;
    this.fragments = fragments;
    casts = new CastLowering(calls);
    arithmetic = new ArithmeticLowering(calls, casts);
    functions = new FunctionLowering(calls, casts, arithmetic);
  }

  /** The nodes that code is written for. A list that becomes a set has only its tested value. */
  static long size(RexNode expression) {
    if (!(expression instanceof RexCall call) || call.nodeCount() < SET_THRESHOLD) {
      return expression.nodeCount();
    }
    Planning.check();
    return 1
        + (call.isA(SqlKind.OR) && setOf(call.getOperands()).isPresent()
            ? size(call.getOperands().get(0))
            : call.getOperands().stream().mapToLong(ExpressionLowering::size).sum());
  }

  Set<String> declarations() {
    return calls.declarations();
  }

  boolean draws() {
    return calls.draws();
  }

  boolean makesValues() {
    return calls.makesValues();
  }

  List<Object> constants() {
    return calls.constants();
  }

  /** What is TRUE just where the expression is. */
  RexNode condition(RexNode expression) {
    // The types of the inputs may have changed.
    if (fragments == null) {
      lowered.clear();
    }
    RexNode test = casts.use(lower(expression), DataType.BOOLEAN);
    if (!(expression.isA(SqlKind.OR) && test.isA(SqlKind.CASE))) {
      return test;
    }
    // Where NULL is as good as FALSE, the last branch of a short circuit needs only its own
    // operand.
    List<RexNode> branches = new ArrayList<>(((RexCall) test).getOperands());
    RexNode last = lower(Util.last(((RexCall) expression).getOperands()));
    branches.set(
        branches.size() - 1, REX.makeCall(SqlStdOperatorTable.IS_TRUE, booleans(List.of(last))));
    return REX.makeCall(notNull(test.getType()), SqlStdOperatorTable.CASE, branches);
  }

  /** The expression as a value of the type that it was validated to have. */
  RexNode value(RexNode expression) {
    RexNode result = lower(expression);
    return SluiceTypeFactory.toSluice(result.getType())
            .equals(SluiceTypeFactory.toSluice(expression.getType()))
        ? result
        : casts.cast(result, expression.getType(), false);
  }

  private RexNode lower(RexNode expression) {
    RexNode known = lowered.get(expression);
    if (known == null) {
      Planning.check();
      known = lowerOnce(expression);
      lowered.put(expression, known);
    }
    return known;
  }

  private RexNode lowerOnce(RexNode expression) {
    if (expression instanceof RexInputRef input) {
      return new RexInputRef(input.getIndex(), inputTypes.get(input.getIndex()));
    }
    if (expression instanceof RexLiteral literal) {
      return literal(literal);
    }
    if (expression instanceof RexFieldAccess access) {
      return member(bounded(lower(access.getReferenceExpr())), access.getField());
    }
    if (expression instanceof RexCall call
        && !(call instanceof RexSubQuery)
        && !(call instanceof RexOver)) {
      return call(call);
    }
    throw new SluiceException(
        ErrorCode.UNSUPPORTED_QUERY,
        "A subquery or OVER cannot stand in this place; compute it in a subquery in FROM");
  }

  private RexNode literal(RexLiteral literal) {
    if (literal.isNull()) {
      return literal.getType().getSqlTypeName() == SqlTypeName.NULL
          ? REX.makeNullLiteral(type(DataType.STRING))
          : literal;
    }
    if (SluiceTypeFactory.isAny(literal.getType())) {
      return Literals.withOwnType(literal);
    }
    if (literal.getValue() instanceof NlsString text
        && text.getValue().length() > LONGEST_LITERAL) {
      return casts.constant(text.getValue(), literal.getType());
    }
    return SqlTypeUtil.isDecimal(literal.getType())
        ? casts.constant(Literals.value(literal), literal.getType())
        : literal;
  }

  private RexNode call(RexCall call) {
    SqlOperator operator = call.getOperator();
    RelDataType type = call.getType();
    if (operator instanceof ConstantOperator bound) {
      return casts.constant(bound.constant().value(), type);
    }
    Placeholders.Placeholder placeholder = isRunValue(call) ? Placeholders.in(call) : null;
    if (placeholder != null) {
      return calls.runValue(new RunValue(placeholder.valueOf(call)), type);
    }
    if (operator instanceof RowtimeOperator) {
      return rowtime();
    }
    if (operator instanceof WindowBound) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          "The bounds of a window are known only once it is cut, so they cannot be its own time or"
              + " partition");
    }
    if (operator instanceof SharedOperands) {
      return lower(SharedOperands.expand(call));
    }
    if (call.isA(SqlKind.SEARCH)) {
      return lower(RexUtil.expandSearch(REX, null, call));
    }
    if (call.isA(SqlKind.OR)) {
      Optional<RexNode> membership = membership(call.getOperands());
      if (membership.isPresent()) {
        return membership.get();
      }
    }
    List<RexNode> operands =
        call.getOperands().stream().map(operand -> lower(asCompared(operand, call))).toList();
    if (fragments != null && Fragmenter.areLarge(operands)) {
      RexNode searched = searched(call, operands, fragments);
      if (searched != null) {
        return searched;
      }
      operands = fragments.bounded(operands);
    }
    if (operator instanceof WrittenOrder) {
      return operands.get(0);
    }
    if (operator instanceof FieldOperator field) {
      return field(operands.get(0), field);
    }
    if (operator instanceof AliasOrFieldOperator) {
      RexNode sent = operands.get(0);
      RexNode field =
          strict(
              type(DataType.ANY),
              DynamicValues.class,
              "sentAs",
              sent,
              calls.constant(SluiceTypeFactory.toSluice(type)),
              operands.get(2));
      return choice(
          type,
          List.of(
              REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, sent),
              unbox(field, type),
              operands.get(1)));
    }
    if (operator instanceof ArrayOperator array) {
      return calls.made(new ArrayLowering(casts, type, operands).lower(array));
    }
    if (operator instanceof InMillisOperator) {
      return RuntimeCalls.lenient(
          type, CalciteValues.class, "isInMillis", List.of(RuntimeCalls.box(operands.get(0))));
    }
    if (operator instanceof ReadTimeOperator read) {
      return RuntimeCalls.strict(
          type,
          CalciteValues.class,
          "readTime",
          calls.constant(read.times()),
          RuntimeCalls.box(operands.get(0)));
    }
    if (operator instanceof RandomOperator random) {
      return random(call, random, operands);
    }
    if (operator.equals(FloatOperator.WITH_EQUAL_NANS)) {
      return strict(
          type, DynamicValues.class, "withEqualNans", casts.cast(operands.get(0), DataType.ANY));
    }
    if (operator instanceof FloatOperator function) {
      return strict(
          type,
          FloatOperator.class,
          function.method(),
          operands.stream().map(one -> casts.cast(one, DataType.FLOAT)).toArray(RexNode[]::new));
    }
    if (operator instanceof UseOperator) {
      return casts.use(operands.get(0), SluiceTypeFactory.toSluice(type));
    }
    if (ArithmeticLowering.handles(call)) {
      return arithmetic.arithmetic(call, operands);
    }
    return switch (call.getKind()) {
      case CAST, SAFE_CAST ->
          RuntimeCalls.canBeLarge(operands.get(0).getType())
                  && !operands.get(0).isA(SqlKind.LITERAL)
              ? calls.made(cast(call, operands))
              : cast(call, operands);
      case AND, OR -> shortCircuit(operator, booleans(operands));
      case NOT -> retyped(type, operator, booleans(operands));
      case IS_TRUE, IS_FALSE, IS_NOT_TRUE, IS_NOT_FALSE ->
          REX.makeCall(operator, booleans(operands));
      case EQUALS -> arithmetic.comparison(operator, key(operands.get(0)), key(operands.get(1)));
      case NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          arithmetic.comparison(operator, operands.get(0), operands.get(1));
      case CASE -> choice(type, operands);
      case COALESCE ->
          operands.size() == 1 ? operands.get(0) : choice(type, firstPresent(operands));
      case ITEM -> item(operands.get(0), operands.get(1));
      case ARRAY_VALUE_CONSTRUCTOR, ROW ->
          calls.made(lenient(type, Nested.class, "list", members(type, operands)));
      default ->
          operator instanceof ObjectFunction.Call object
              ? new ObjectLowering(calls, casts, type, operands).lower(object.function())
              : calls.made(functions.lower(call, operands));
    };
  }

  /** A constant seed begins a sequence, and any other decides its own row's number. */
  private RexNode random(RexCall call, RandomOperator random, List<RexNode> operands) {
    List<RexNode> given = operands.stream().map(one -> casts.use(one, DataType.INTEGER)).toList();
    List<RexNode> arguments = new ArrayList<>(calls.draw(random));
    if (given.size() > (random.hasBound() ? 1 : 0)) {
      RexNode seed =
          ConstantEvaluator.isConstant(call.getOperands().get(0))
              ? calls.stateful(
                  type(DataType.BIGINT),
                  RandomSequence.class,
                  arguments.get(1),
                  "next",
                  List.of(arguments.get(0), given.get(0)))
              : given.get(0);
      arguments = new ArrayList<>(List.of(seed, REX.makeExactLiteral(BigDecimal.ZERO)));
    }
    if (random.hasBound()) {
      arguments.add(Util.last(given));
    }
    return strict(
        call.getType(), RandomOperator.class, random.method(), arguments.toArray(RexNode[]::new));
  }

  /** A call that may have any number of operands, as a loop over them. Null for any other. */
  private @Nullable RexNode searched(RexCall call, List<RexNode> operands, Fragmenter cutter) {
    RelDataType type = call.getType();
    return switch (call.getKind()) {
      case AND, OR -> {
        boolean or = call.isA(SqlKind.OR);
        List<EqualityKeys> keys =
            call.getOperands().stream()
                .map(one -> or ? EqualityKeys.of(one) : EqualityKeys.NONE)
                .toList();
        yield cutter.call(
            new ConnectiveSpec(cutter.alternatives(booleans(operands), keys, this::value), or),
            type);
      }
      case CASE, COALESCE -> {
        boolean written = call.isA(SqlKind.CASE);
        RexCall choice =
            choice(
                type,
                written ? operands : firstPresent(operands.stream().map(cutter::called).toList()));
        List<RexNode> tests = new ArrayList<>();
        List<EqualityKeys> keys = new ArrayList<>();
        List<RexNode> results = new ArrayList<>();
        for (int when = 0; when < choice.operandCount() - 1; when += 2) {
          tests.add(choice.getOperands().get(when));
          keys.add(written ? EqualityKeys.of(call.getOperands().get(when)) : EqualityKeys.NONE);
          results.add(choice.getOperands().get(when + 1));
        }
        results.add(Util.last(choice.getOperands()));
        yield cutter.call(
            new ChoiceSpec(cutter.alternatives(tests, keys, this::value), cutter.cutEach(results)),
            type);
      }
      case ARRAY_VALUE_CONSTRUCTOR, ROW ->
          calls.made(cutter.call(new ListSpec(cutter.cutEach(members(type, operands))), type));
      default -> null;
    };
  }

  /**
   * Whether it can be computed once for a run. What is typed ANY may be lowered to another type.
   */
  private static boolean isRunValue(RexCall call) {
    RelDataType type = call.getType();
    return call.getOperator() instanceof Placeholders.Placeholder
        || ((SqlTypeUtil.isNumeric(type)
                || SqlTypeUtil.isDatetime(type)
                || SqlTypeUtil.isString(type)
                || SqlTypeUtil.isBoolean(type))
            && ConstantEvaluator.isConstant(call));
  }

  /** An ANY is compared with a decimal as with a FLOAT, which a constant can be from the start. */
  private static RexNode asCompared(RexNode operand, RexCall call) {
    if (!call.isA(SqlKind.BINARY_COMPARISON)
        || call.isA(SqlKind.IS_DISTINCT_FROM)
        || call.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
      return operand;
    }
    RexNode typed = ColumnConditions.typed(operand);
    return SqlTypeUtil.isDecimal(typed.getType())
            && call.getOperands().stream()
                .anyMatch(
                    other ->
                        other instanceof RexInputRef && SluiceTypeFactory.isAny(other.getType()))
        ? REX.makeAbstractCast(SqlParserPos.ZERO, type(DataType.FLOAT), typed, false)
        : operand;
  }

  /** Keeps a text out of the code, so that queries which differ only in it share one class. */
  private RexNode key(RexNode operand) {
    return operand instanceof RexLiteral literal && literal.getValue() instanceof NlsString text
        ? casts.constant(text.getValue(), literal.getType())
        : operand;
  }

  private RexNode cast(RexCall call, List<RexNode> operands) {
    if (operands.size() > 1) {
      return call.clone(TYPES.enforceTypeWithNullability(call.getType(), true), operands);
    }
    // Calcite casts the typed side of a comparison to ANY; what uses the value knows better.
    return SluiceTypeFactory.isAny(call.getType())
        ? operands.get(0)
        : casts.cast(operands.get(0), call.getType(), call.isA(SqlKind.SAFE_CAST));
  }

  private List<RexNode> booleans(List<RexNode> operands) {
    return operands.stream().map(operand -> casts.use(operand, DataType.BOOLEAN)).toList();
  }

  /** Only CASE is lazy in Calcite's code, so an operand that can fail is put behind one. */
  private RexNode shortCircuit(SqlOperator operator, List<RexNode> operands) {
    RexNode whole = retyped(type(DataType.BOOLEAN), operator, operands);
    if (operands.stream().skip(1).noneMatch(ExpressionLowering::canFail)) {
      return whole;
    }
    boolean decisive = operator.getKind() == SqlKind.OR;
    List<RexNode> branches = new ArrayList<>();
    for (RexNode operand : operands.subList(0, operands.size() - 1)) {
      branches.add(
          REX.makeCall(
              decisive ? SqlStdOperatorTable.IS_TRUE : SqlStdOperatorTable.IS_FALSE, operand));
      branches.add(REX.makeLiteral(decisive));
    }
    branches.add(whole);
    return REX.makeCall(whole.getType(), SqlStdOperatorTable.CASE, branches);
  }

  private static boolean canFail(RexNode expression) {
    return expression instanceof RexCall call
        && (!NEVER_FAIL.contains(call.getKind())
            || call.getOperands().stream().anyMatch(ExpressionLowering::canFail));
  }

  /** {@code x = 1 OR x = 2 OR ...}, which is what an IN list has become, as one look-up. */
  private Optional<RexNode> membership(List<RexNode> alternatives) {
    return setOf(alternatives)
        .map(
            values -> {
              RexNode tested = ((RexCall) alternatives.get(0)).getOperands().get(0);
              return strict(
                  type(DataType.BOOLEAN),
                  SluiceTypeFactory.isAny(tested.getType()) ? DynamicValues.class : Nested.class,
                  "contains",
                  calls.constant(values),
                  box(bounded(value(tested))));
            });
  }

  private RexNode bounded(RexNode operand) {
    return fragments == null ? operand : fragments.bounded(List.of(operand)).get(0);
  }

  private static Optional<Set<Object>> setOf(List<RexNode> alternatives) {
    if (alternatives.size() < SET_THRESHOLD || !alternatives.get(0).isA(SqlKind.EQUALS)) {
      return Optional.empty();
    }
    RexNode tested = ((RexCall) alternatives.get(0)).getOperands().get(0);
    DataType type = SluiceTypeFactory.toSluice(tested.getType());
    List<RexNode> keys = new ArrayList<>();
    for (RexNode alternative : alternatives) {
      if (!(alternative instanceof RexCall equals
          && equals.isA(SqlKind.EQUALS)
          && equals.getOperands().get(0).equals(tested))) {
        return Optional.empty();
      }
      keys.add(
          ColumnConditions.withoutExactCasts(ColumnConditions.typed(equals.getOperands().get(1))));
    }
    if (!keys.stream().allMatch(key -> isKey(key, type))) {
      return Optional.empty();
    }
    Set<Object> values = new LinkedHashSet<>();
    keys.forEach(key -> values.add(requireNonNull(ConstantEvaluator.evaluate(key).value())));
    // With values of two kinds, every row that is not found at once is an error.
    return values.stream().map(Object::getClass).distinct().count() > 1
        ? Optional.empty()
        : Optional.of(values);
  }

  /** Whether it is a literal or a parameter that is boxed as the tested values are. */
  private static boolean isKey(RexNode key, DataType tested) {
    DataType type = SluiceTypeFactory.toSluice(key.getType());
    if (key instanceof RexLiteral literal && tested.kind() != TypeKind.ANY && type.equals(tested)) {
      return !literal.isNull();
    }
    boolean given =
        key instanceof RexCall call
            ? call.getOperator() instanceof Placeholders.Placeholder
                || (call.getOperator() instanceof ConstantOperator bound
                    && bound.constant().value() != null)
            : key instanceof RexLiteral literal && !literal.isNull();
    boolean dynamic = tested.kind() == TypeKind.ANY;
    return given
        && (type.kind().isInteger()
            ? dynamic || tested.kind().isInteger()
            : type.kind() == TypeKind.STRING && (dynamic || type.equals(tested)));
  }

  private RexCall choice(RelDataType type, List<RexNode> operands) {
    List<RexNode> converted = new ArrayList<>();
    boolean nullable = false;
    for (int i = 0; i < operands.size(); i++) {
      if (i % 2 == 0 && i < operands.size() - 1) {
        converted.add(casts.use(operands.get(i), DataType.BOOLEAN));
      } else {
        RexNode result = casts.cast(operands.get(i), type, false);
        nullable |= result.getType().isNullable();
        converted.add(result);
      }
    }
    return (RexCall)
        REX.makeCall(
            TYPES.enforceTypeWithNullability(type, nullable), SqlStdOperatorTable.CASE, converted);
  }

  /** The branches of the CASE that a COALESCE is. */
  private static List<RexNode> firstPresent(List<RexNode> operands) {
    List<RexNode> branches = new ArrayList<>();
    for (RexNode operand : operands.subList(0, operands.size() - 1)) {
      branches.add(REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, operand));
      branches.add(operand);
    }
    branches.add(operands.get(operands.size() - 1));
    return branches;
  }

  private RexNode field(RexNode container, FieldOperator field) {
    return container.getType().isStruct()
        ? member(container, field.in(container.getType()))
        : strict(
            type(DataType.ANY),
            DynamicValues.class,
            "field",
            casts.cast(container, DataType.ANY),
            REX.makeLiteral(field.field()));
  }

  private static RexNode member(RexNode struct, RelDataTypeField field) {
    return element(
        struct, REX.makeBigintLiteral(BigDecimal.valueOf(field.getIndex() + 1L)), field.getType());
  }

  private RexNode item(RexNode container, RexNode key) {
    RelDataType elementType = container.getType().getComponentType();
    return elementType != null
        ? element(container, casts.use(key, DataType.BIGINT), elementType)
        : strict(
            type(DataType.ANY),
            DynamicValues.class,
            "item",
            casts.cast(container, DataType.ANY),
            casts.cast(key, DataType.ANY));
  }

  private static RexNode element(RexNode list, RexNode position, RelDataType type) {
    return unbox(strict(type(DataType.ANY), Nested.class, "element", list, position), type);
  }

  private List<RexNode> members(RelDataType type, List<RexNode> operands) {
    List<RexNode> members = new ArrayList<>();
    for (RexNode operand : operands) {
      RelDataType memberType =
          type.isStruct()
              ? type.getFieldList().get(members.size()).getType()
              : requireNonNull(type.getComponentType());
      members.add(box(casts.cast(operand, SluiceTypeFactory.toSluice(memberType))));
    }
    return members;
  }
}
