package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.lenient;
import static io.sluice.planner.codegen.RuntimeCalls.strict;

import io.sluice.core.spi.DataType;
import io.sluice.planner.function.ObjectFunction;
import io.sluice.planner.runtime.JsonPaths;
import io.sluice.planner.runtime.JsonTrees;
import io.sluice.planner.runtime.ObjectValues;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** The calls of the functions on objects and JSON paths. */
record ObjectLowering(
    RuntimeCalls calls, CastLowering casts, RelDataType type, List<RexNode> operands) {

  /** Its result counts towards the row's memory, as a few calls can double a value many times. */
  RexNode lower(ObjectFunction function) {
    return calls.copied(call(function), 0, 1);
  }

  private RexNode call(ObjectFunction function) {
    return switch (function) {
      case KEYS -> ofPresent("keys");
      case VALUES, OBJECT_VALUES -> ofPresent("values");
      case ITEMS -> ofPresent("items");
      case OBJ_TO_KVPAIR_ARRAY -> ofPresent("pairs");
      case OBJECT -> ofPresent("ofKeysAndValues");
      case ZIP -> ofPresent("ofItems");
      case KVPAIR_ARRAY_TO_OBJ -> ofPresent("ofPairs");
      case TO_JSON -> ofPresent("text");
      case WITHOUT_NULLS -> ofPresent("withoutNulls");
      case OBJECT_CONSTRUCT -> ofAny("constructed");
      case OBJECT_CONCAT -> ofAny("concatenated");
      case ERASE -> ofAny("erased");
      case OBJECT_PICK -> ofAny("picked");
      case CHANGED_ENTRIES -> ofAny("changed");
      case EDITED_DOCUMENT -> ofAny("editedDocument");
      case PARSE_JSON -> strict(type, JsonTrees.class, "parsed", value(0));
      case JSON_PATH_QUERY -> byPath("query");
      case JSON_PATH_QUERY_FIRST -> byPath("first");
      case JSON_PATH_EXISTS ->
          RuntimeCalls.REX.makeCall(SqlStdOperatorTable.IS_TRUE, byPath("exists"));
      case MERGEABLE ->
          switch (SluiceTypeFactory.toSluice(operands.get(0).getType()).kind()) {
            case STRUCT -> ofPresent("withoutNulls");
            case STRING -> ofPresent("objectIn");
            default -> value(0);
          };
    };
  }

  /** NULL if an argument is. */
  private RexNode ofPresent(String method) {
    return strict(
        type,
        ObjectValues.class,
        method,
        IntStream.range(0, operands.size()).mapToObj(this::value).toArray(RexNode[]::new));
  }

  /** There may be many arguments, and each may be the same large value. */
  private RexNode ofAny(String method) {
    return lenient(
        type,
        ObjectValues.class,
        method,
        IntStream.range(0, operands.size())
            .mapToObj(index -> calls.copied(value(index), index + 1, 1))
            .toList());
  }

  /** A literal that would fail every row is refused now. */
  private RexNode byPath(String method) {
    if (operands.get(1) instanceof RexLiteral literal
        && Literals.value(literal) instanceof String written) {
      JsonPaths.check(written);
    }
    RexNode path = casts.use(operands.get(1), DataType.STRING);
    return calls.stateful(type, JsonPaths.class, path, method, List.of(value(0), path));
  }

  private RexNode value(int index) {
    return casts.cast(operands.get(index), DataType.ANY);
  }
}
