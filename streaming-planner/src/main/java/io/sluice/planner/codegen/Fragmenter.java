package io.sluice.planner.codegen;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.sluice.core.spi.DataType;
import io.sluice.planner.fragment.Alternatives;
import io.sluice.planner.fragment.CurrentRow;
import io.sluice.planner.fragment.Fragment;
import io.sluice.planner.fragment.FragmentClass;
import io.sluice.planner.fragment.FragmentSpec;
import io.sluice.planner.limit.Planning;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.adapter.enumerable.NullPolicy;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Cuts expressions into {@link Fragment}s while they are lowered. Calcite takes quadratic time to
 * write a long method, the JIT compiles none of over 8,000 bytes, and the JVM loads none of over 64
 * KiB. Large SQL repeats itself, so most fragments share their class with others.
 */
final class Fragmenter {
  /** The nodes that the operands of a call may have together before they are cut off. */
  private static final int MOST_NODES = 40;

  /** No smaller than the call of a fragment. */
  private static final int FEWEST_NODES = 4;

  private static final int FEWEST_INDEXED = 4;

  private static final String CLASS_BODY =
      """
      %s
      protected Object compute(io.sluice.planner.fragment.CurrentRow current) {
        final io.sluice.core.batch.Column[] inputs = current.inputs;
        final io.sluice.planner.runtime.RowProgram program = current.program;
        final long[] starts = current.starts;
        final int row = current.number;
        final long seed = current.seed;
        final java.util.function.LongSupplier stampClock = current.stampClock;
        %s
        %s
      }
      """;

  private static final ParameterExpression CURRENT =
      Expressions.parameter(CurrentRow.class, "current");

  /** By an expression whose columns and constants are numbered from 0, weighed by its nodes. */
  private static final Cache<Shape, FragmentClass> CLASSES =
      CacheBuilder.newBuilder()
          .maximumWeight(20_000)
          .<Shape, FragmentClass>weigher((shape, code) -> 10 + shape.value.nodeCount())
          .build();

  private record Shape(RexNode value, List<RelDataType> columns) {}

  private final RuntimeCalls calls;

  /** The fragment that an expression is computed by, among the constants. */
  private final IdentityHashMap<RexNode, Integer> fragments = new IdentityHashMap<>();

  Fragmenter(RuntimeCalls calls) {
    this.calls = calls;
  }

  static boolean areLarge(List<RexNode> operands) {
    return operands.stream().mapToLong(RexNode::nodeCount).sum() > MOST_NODES;
  }

  /** The operands of a call, as calls of fragments if they are too large to stay in it. */
  List<RexNode> bounded(List<RexNode> operands) {
    return areLarge(operands) ? operands.stream().map(this::called).toList() : operands;
  }

  /** As the call of a fragment, unless it is smaller than that. */
  RexNode called(RexNode lowered) {
    return lowered.nodeCount() <= FEWEST_NODES ? lowered : call(cut(lowered), lowered.getType());
  }

  /** Makes a fragment of a lowered expression, and gives its index among the constants. */
  int cut(RexNode lowered) {
    Integer known = fragments.get(lowered);
    if (known != null) {
      return known;
    }
    Planning.check();
    ShapeWriter writer = new ShapeWriter();
    Shape shape = new Shape(writer.shape(RuntimeCalls.box(lowered), true), writer.types);
    FragmentClass code = CLASSES.getIfPresent(shape);
    if (code == null) {
      code = new FragmentClass(classBody(shape));
      CLASSES.put(shape, code);
    }
    int index =
        calls.indexOf(
            new FragmentClass.Use(
                code, List.copyOf(writer.columns), List.copyOf(writer.constants)));
    fragments.put(lowered, index);
    return index;
  }

  List<Integer> cutEach(List<RexNode> lowered) {
    return lowered.stream().map(this::cut).toList();
  }

  /** The value of a fragment that is not generated. */
  RexNode call(FragmentSpec fragment, RelDataType type) {
    return call(calls.indexOf(fragment), type);
  }

  /**
   * Groups conditions for a search.
   *
   * @param keys those of each condition
   * @param lowering for the tested values
   */
  List<Alternatives> alternatives(
      List<RexNode> lowered, List<EqualityKeys> keys, UnaryOperator<RexNode> lowering) {
    List<Alternatives> groups = new ArrayList<>();
    for (int start = 0, end = 0; start < keys.size(); start = end) {
      EqualityKeys first = keys.get(start);
      while (end < keys.size() && first.isLike(keys.get(end))) {
        end++;
      }
      List<EqualityKeys> own = keys.subList(start, end);
      List<RexNode> tested = own.size() < FEWEST_INDEXED ? List.of() : first.tested();
      groups.add(
          new Alternatives(
              cutEach(lowered.subList(start, end)),
              cutEach(tested.stream().map(lowering).toList()),
              IntStream.range(0, tested.size())
                  .mapToObj(level -> own.stream().map(one -> one.keys().get(level)).toList())
                  .toList(),
              !tested.isEmpty() && own.stream().allMatch(EqualityKeys::whole)));
    }
    return groups;
  }

  private RexNode call(int fragment, RelDataType type) {
    RexNode boxed =
        RuntimeCalls.inline(
            "fragment",
            RuntimeCalls.type(DataType.ANY),
            NullPolicy.NONE,
            List.of(RuntimeCalls.constantAt(fragment)),
            operands ->
                Expressions.call(
                    Expressions.convert_(operands.get(0), Fragment.class), "valueAt", CURRENT));
    RexNode value = RuntimeCalls.unbox(boxed, type);
    fragments.put(value, fragment);
    return value;
  }

  private static String classBody(Shape shape) {
    StatementWriter writer =
        new StatementWriter(shape.columns, column -> "columns[" + column + "]");
    String statements =
        writer.statements(
            List.of(shape.value),
            values -> List.of(Expressions.return_(null, Expressions.box(values.get(0)))));
    return CLASS_BODY.formatted(writer.fields(), writer.prologue(), statements);
  }

  /** Takes the columns, the constants and the literals out of an expression. */
  private final class ShapeWriter {
    final List<Integer> columns = new ArrayList<>();
    final List<RelDataType> types = new ArrayList<>();
    final List<Integer> constants = new ArrayList<>();

    /** What stands in the expression twice must stay equal, to be computed once. */
    private final IdentityHashMap<RexNode, RexNode> shapes = new IdentityHashMap<>();

    RexNode shape(RexNode part, boolean lifts) {
      if (part instanceof RexLiteral literal && !(lifts && isValue(literal))) {
        return part;
      }
      RexNode shape = shapes.get(part);
      if (shape == null) {
        shape = shapeOnce(part);
        shapes.put(part, shape);
      }
      return shape;
    }

    private RexNode shapeOnce(RexNode part) {
      if (part instanceof RexInputRef input) {
        if (!columns.contains(input.getIndex())) {
          columns.add(input.getIndex());
          types.add(input.getType());
        }
        return new RexInputRef(columns.indexOf(input.getIndex()), input.getType());
      }
      if (part instanceof RexLiteral literal) {
        return RuntimeCalls.unboxPresent(
            constant(calls.indexOf(requireNonNull(Literals.value(literal)))), literal.getType());
      }
      RexCall call = (RexCall) part;
      OptionalInt index = RuntimeCalls.constantIn(call);
      if (index.isPresent()) {
        return constant(index.getAsInt());
      }
      // Calcite writes these calls by what their literals say.
      boolean lifts =
          !call.isA(SqlKind.CAST)
              && !call.isA(SqlKind.SAFE_CAST)
              && call.getOperands().stream()
                  .noneMatch(operand -> operand.getType().getSqlTypeName() == SqlTypeName.SYMBOL);
      return call.clone(
          call.getType(), call.getOperands().stream().map(one -> shape(one, lifts)).toList());
    }

    private RexNode constant(int index) {
      constants.add(index);
      return RuntimeCalls.constantAt(constants.size() - 1);
    }

    private static boolean isValue(RexLiteral literal) {
      return !literal.isNull()
          && switch (literal.getType().getSqlTypeName()) {
            case TINYINT, SMALLINT, INTEGER, BIGINT, DOUBLE, CHAR, VARCHAR, TIMESTAMP, DATE, TIME ->
                true;
            default -> false;
          };
    }
  }
}
