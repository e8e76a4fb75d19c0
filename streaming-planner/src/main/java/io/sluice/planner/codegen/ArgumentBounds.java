package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.REX;
import static io.sluice.planner.codegen.RuntimeCalls.lenient;
import static io.sluice.planner.codegen.RuntimeCalls.strict;

import io.sluice.planner.runtime.Arithmetic;
import io.sluice.planner.runtime.InstantFormat;
import io.sluice.planner.runtime.JsonBounds;
import io.sluice.planner.runtime.Nested;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Checks the arguments with which a function of Calcite's would take time or memory without bound.
 */
record ArgumentBounds(RuntimeCalls calls, List<RexNode> arguments) {
  /** The arguments to call the function with. */
  List<RexNode> of(RexCall call) {
    List<RexNode> bounded = new ArrayList<>(arguments);
    String name = call.getOperator().getName();
    switch (name) {
      case "CONCAT", "CONCAT_WS", "ARRAY_CONCAT", "JSON_ARRAY", "JSON_OBJECT" -> {
        for (int index = 0; index < arguments.size(); index++) {
          boolean separates = index == 0 && name.equals("CONCAT_WS");
          if (separates || !(arguments.get(index) instanceof RexLiteral)) {
            bounded.set(
                index,
                calls.copied(arguments.get(index), index + 1, separates ? arguments.size() : 1));
          }
        }
      }
      case "ARRAY_TO_STRING" ->
          bounded.set(
              0,
              lenient(
                  arguments.get(0).getType(),
                  Nested.class,
                  "joinable",
                  List.of(
                      arguments.get(0),
                      RuntimeCalls.box(arguments.get(1)),
                      RuntimeCalls.box(arguments.get(arguments.size() - 1)))));
      case "ROUND", "TRUNCATE" -> {
        if (arguments.size() == 2) {
          bounded.set(1, checked(1, Arithmetic.class, "places"));
        }
      }
      case "TO_CHAR" -> bounded.set(1, checked(1, InstantFormat.class, "checked"));
      case "JSON_VALUE",
          "JSON_QUERY",
          "JSON_EXISTS",
          "JSON_TYPE",
          "JSON_DEPTH",
          "JSON_LENGTH",
          "JSON_KEYS",
          "JSON_PRETTY" -> {
        if (isText(0)) {
          bounded.set(
              0,
              lenient(
                  arguments.get(0).getType(),
                  JsonBounds.class,
                  "checked",
                  List.of(
                      arguments.get(0),
                      isText(1) ? arguments.get(1) : REX.makeLiteral(""),
                      REX.makeLiteral(name.equals("JSON_PRETTY")))));
        }
      }
      default -> {}
    }
    return bounded;
  }

  private RexNode checked(int index, Class<?> owner, String method) {
    return strict(arguments.get(index).getType(), owner, method, arguments.get(index));
  }

  private boolean isText(int index) {
    return index < arguments.size() && SqlTypeUtil.isCharacter(arguments.get(index).getType());
  }
}
