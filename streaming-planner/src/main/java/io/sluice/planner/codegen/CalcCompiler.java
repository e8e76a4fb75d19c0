package io.sluice.planner.codegen;

import com.google.common.base.Suppliers;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.function.FunctionTrait;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.runtime.ProgramSource;
import io.sluice.planner.runtime.ScanConditions;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/** Makes the operator for a filter and a projection. */
public final class CalcCompiler {
  /** The nodes of a program that may fit in one method. */
  private static final int MOST_NODES_IN_A_LOOP = 600;

  /**
   * The names and signs of Java that come to the 8,000 bytes beyond which the JIT leaves a method.
   */
  private static final int MOST_TOKENS_IN_A_LOOP = 8_000;

  /** Each loop is a class to compile when the query starts, so further programs share fragments. */
  private static final int MOST_LOOPS = 300;

  private static final Pattern TOKEN = Pattern.compile("\"[^\"]*\"|[\\w.$]+|\\S");

  private CalcCompiler() {}

  public static CalcSpec compile(
      List<Field> inputs, List<RexNode> conditions, List<RexNode> outputs) {
    return compile(inputs, conditions, outputs, ScanConditions.NONE);
  }

  /** What the conditions let a scan skip; see {@link ScanConditions} for the time column. */
  public static ScanConditions scanConditions(List<RexNode> conditions) {
    return new ScanConditions(new ColumnConditions(true).allOf(conditions));
  }

  public static CalcSpec compile(
      List<Field> inputs,
      List<RexNode> conditions,
      List<RexNode> outputs,
      ScanConditions skipping) {
    return compile(
        inputs,
        conditions,
        outputs,
        skipping,
        Planning.countProgram() <= MOST_LOOPS ? MOST_NODES_IN_A_LOOP : 0);
  }

  /** For one run on one row. Fragments have the code for most such expressions compiled already. */
  static CalcSpec compileConstant(RexNode expression) {
    return compile(List.of(), List.of(), List.of(expression), ScanConditions.NONE, 0);
  }

  private static CalcSpec compile(
      List<Field> inputs,
      List<RexNode> conditions,
      List<RexNode> outputs,
      ScanConditions skipping,
      int mostNodesInALoop) {
    ClockCompiler.requireOnlyStamps(inputs, conditions, outputs);
    List<Integer> copied = new ArrayList<>();
    List<Integer> sources = new ArrayList<>();
    List<Integer> numbers = new ArrayList<>();
    Map<Integer, RexNode> computed = new LinkedHashMap<>();
    List<RexNode> evaluated = new ArrayList<>(conditions);
    for (RexNode output : outputs) {
      copied.add(output instanceof RexInputRef input ? input.getIndex() : CalcSpec.COMPUTED);
      if (output instanceof RexInputRef input) {
        sources.add(input.getIndex());
      } else if (isAnyTimesOne(output)) {
        numbers.add(((RexInputRef) ((RexCall) output).getOperands().get(0)).getIndex());
        sources.add(Util.last(numbers));
      } else {
        computed.put(sources.size(), output);
        sources.add(CalcSpec.COMPUTED);
        evaluated.add(output);
      }
    }
    Planning.count((outputs.size() + evaluated.stream().mapToLong(RexNode::nodeCount).sum()) / 2);
    Supplier<ProgramSource> fragmented =
        Suppliers.memoize(() -> FragmentedLoop.write(inputs, conditions, numbers, computed));
    boolean small =
        numbers.size() + evaluated.stream().mapToLong(ExpressionLowering::size).sum()
            <= mostNodesInALoop;
    List<ProgramSource> loops = new ArrayList<>();
    try {
      for (boolean nullable : List.of(true, false)) {
        ProgramSource loop =
            small ? loop(new LoopWriter(inputs, nullable), conditions, numbers, computed) : null;
        loops.add(loop != null && fitsTheJit(loop) ? loop : fragmented.get());
      }
    } catch (SluiceException e) {
      throw e;
    } catch (RuntimeException | AssertionError e) {
      // Calcite's validator lets some arguments through for which its library has no method.
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          "A function does not take arguments of the types that it is given here; add a CAST: "
              + new ExpressionText(inputs).of(evaluated, ", "),
          e);
    }
    String text = explain(inputs, conditions, outputs);
    return new CalcSpec(
        inputs,
        outputs.stream().map(output -> SluiceTypeFactory.toSluice(output.getType())).toList(),
        List.copyOf(copied),
        List.copyOf(sources),
        RelOptUtil.InputFinder.bits(evaluated, null).toList(),
        loops.get(0),
        loops.get(1),
        KeyTests.in(conditions),
        skipping,
        Derivations.of(conditions),
        Derivations.of(outputs),
        FunctionTrait.MAY_RUN_LONG.isIn(evaluated),
        !FunctionTrait.RANDOM.isIn(evaluated),
        text);
  }

  /** How an aggregate asks for a number. It changes no value, so a dictionary can stay as it is. */
  private static boolean isAnyTimesOne(RexNode output) {
    return output instanceof RexCall product
        && product.isA(SqlKind.TIMES)
        && SluiceTypeFactory.isAny(product.getType())
        && product.getOperands().get(0) instanceof RexInputRef input
        && SluiceTypeFactory.isAny(input.getType())
        && product.getOperands().get(1) instanceof RexLiteral factor
        && SqlTypeUtil.isIntType(factor.getType())
        && Objects.equals(Literals.value(factor), 1L);
  }

  private static ProgramSource loop(
      LoopWriter writer,
      List<RexNode> conditions,
      List<Integer> numbers,
      Map<Integer, RexNode> computed) {
    conditions.forEach(writer::require);
    numbers.forEach(writer::requireNumber);
    writer.compute(computed);
    return writer.source();
  }

  private static boolean fitsTheJit(ProgramSource loop) {
    String code = loop.classBody();
    return code.length() <= MOST_TOKENS_IN_A_LOOP
        || TOKEN.matcher(code).results().count() <= MOST_TOKENS_IN_A_LOOP;
  }

  private static String explain(
      List<Field> inputs, List<RexNode> conditions, List<RexNode> outputs) {
    ExpressionText text = new ExpressionText(inputs);
    return "Compute "
        + (outputs.isEmpty() ? "nothing" : text.of(outputs, ", "))
        + (conditions.isEmpty() ? "" : " where " + text.of(conditions, " AND "));
  }
}
