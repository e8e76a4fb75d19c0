package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.REX;
import static io.sluice.planner.codegen.RuntimeCalls.box;
import static io.sluice.planner.codegen.RuntimeCalls.lenient;
import static io.sluice.planner.codegen.RuntimeCalls.strict;
import static io.sluice.planner.codegen.RuntimeCalls.unbox;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.function.ArrayOperator;
import io.sluice.planner.function.BuiltInFunctions;
import io.sluice.planner.runtime.ArraySearch;
import io.sluice.planner.runtime.JsonElements;
import io.sluice.planner.runtime.Nested;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * The calls of Sluice's own array functions. Calcite's take 20 and 20.0 for different values, and
 * some change their array, which other queries share.
 */
record ArrayLowering(CastLowering casts, RelDataType type, List<RexNode> arguments) {
  private static final RelDataType ANY = RuntimeCalls.type(DataType.ANY);

  /** Null if the function is none of these. */
  @Nullable RexNode lower(String name) {
    return switch (name) {
      case "SORT_ARRAY" ->
          strict(
              type,
              Nested.class,
              "sorted",
              arguments.get(0),
              arguments.size() > 1
                  ? casts.use(arguments.get(1), DataType.BOOLEAN)
                  : REX.makeLiteral(true));
      case "ARRAY_DISTINCT" -> strict(type, Nested.class, "distinct", arguments.get(0));
      case "ARRAY_REVERSE" -> strict(type, Nested.class, "reversed", arguments.get(0));
      case "ARRAY_APPEND", "ARRAY_PREPEND" -> {
        DataType element = SluiceTypeFactory.toSluice(type).element();
        yield lenient(
            type,
            Nested.class,
            "with",
            List.of(
                casts.cast(arguments.get(0), DataType.array(element)),
                box(casts.cast(arguments.get(1), element)),
                REX.makeLiteral(name.equals("ARRAY_APPEND"))));
      }
      case "ARRAY_MAX", "ARRAY_MIN" ->
          unbox(
              strict(
                  ANY,
                  ArraySearch.class,
                  "extreme",
                  arguments.get(0),
                  REX.makeLiteral(name.equals("ARRAY_MAX"))),
              type);
      case "ARRAY_CONTAINS" -> search(type, "contains");
      case "ARRAY_POSITION" -> search(type, "position");
      case "ARRAY_REMOVE" -> search(type, "without", arguments.get(0));
      default -> null;
    };
  }

  RexNode lower(ArrayOperator operator) {
    if (operator instanceof ArrayOperator.Quantified quantified) {
      return quantified(quantified);
    }
    RexNode value = arguments.get(0);
    if (operator instanceof ArrayOperator.Flatten) {
      return strict(type, Nested.class, "flattened", value);
    }
    return SqlTypeUtil.isArray(value.getType())
        ? value
        : strict(
            type,
            JsonElements.class,
            SluiceTypeFactory.toSluice(type).element().kind() == TypeKind.ANY ? "of" : "entriesOf",
            casts.cast(value, DataType.ANY));
  }

  private RexNode search(RelDataType result, String method, RexNode... more) {
    DataType common = comparedAs(elementOf(arguments.get(0)), arguments.get(1).getType());
    List<RexNode> operands =
        new ArrayList<>(
            List.of(
                casts.cast(arguments.get(0), DataType.array(common)),
                box(casts.cast(arguments.get(1), common))));
    operands.addAll(List.of(more));
    return strict(result, ArraySearch.class, method, operands.toArray(RexNode[]::new));
  }

  /** What is no array stands for a list of one value. */
  private RexNode quantified(ArrayOperator.Quantified operator) {
    RexNode given = arguments.get(1);
    DataType common = comparedAs(elementOf(given), arguments.get(0).getType());
    RexNode array =
        SqlTypeUtil.isArray(given.getType())
            ? given
            : strict(
                RuntimeCalls.type(DataType.array(SluiceTypeFactory.toSluice(given.getType()))),
                Nested.class,
                "asList",
                box(given));
    return unbox(
        lenient(
            ANY,
            ArraySearch.class,
            "holds",
            List.of(
                box(casts.cast(arguments.get(0), common)),
                casts.cast(array, DataType.array(common)),
                casts.constant(operator.comparison(), ANY),
                REX.makeLiteral(operator.isAll()))),
        type);
  }

  private static RelDataType elementOf(RexNode array) {
    return Objects.requireNonNullElse(array.getType().getComponentType(), array.getType());
  }

  /** The type in which {@code =} compares the two. */
  private static DataType comparedAs(RelDataType element, RelDataType value) {
    DataType common =
        ArithmeticLowering.commonType(
            SluiceTypeFactory.toSluice(element), SluiceTypeFactory.toSluice(value));
    if (common != null) {
      return common;
    }
    return SqlTypeUtil.isTimestamp(element) || SqlTypeUtil.isTimestamp(value)
        ? DataType.DATETIME
        : BuiltInFunctions.commonType(element, value);
  }
}
