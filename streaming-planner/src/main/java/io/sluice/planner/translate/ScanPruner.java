package io.sluice.planner.translate;

import io.sluice.core.batch.FieldSelection;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;

/** Narrows a scan to the columns, and the fields inside them, that some expressions read. */
final class ScanPruner extends RexShuttle {
  /** A node, and the expressions as they read its columns. */
  record Result(PlanNode node, List<Field> fields, List<RexNode> expressions) {}

  private final RowSource.Unread stream;
  private final Map<ScanColumn, Integer> read = new LinkedHashMap<>();
  private final Set<List<Integer>> paths = new HashSet<>();

  private ScanPruner(RowSource.Unread stream) {
    this.stream = stream;
  }

  static Result prune(RowSource source, List<RexNode> expressions) {
    if (source instanceof RowSource.Planned planned) {
      return new Result(planned.node(), planned.fields(), expressions);
    }
    RowSource.Unread unread = (RowSource.Unread) source;
    if (!unread.finite()) {
      refuseTable(unread.stream());
    }
    ScanPruner pruner = new ScanPruner(unread);
    List<RexNode> renumbered = pruner.apply(expressions);
    expressions.forEach(pruner::collectPaths);
    StreamSchema stream = pruner.stream.stream();
    List<ScanColumn> read = List.copyOf(pruner.read.keySet());
    return new Result(
        new PlanNode.Scan(stream, read, new FieldSelection(pruner.paths)),
        new RowSource.Unread(stream, read).fields(),
        renumbered);
  }

  private static void refuseTable(StreamSchema stream) {
    if (stream.kind() == StreamSchema.Kind.SYSTEM_TABLE) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          stream.displayName()
              + " is a table, which has no events to follow; read it with a plain SELECT");
    }
    if (stream.isTable()) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "The lookup table "
              + stream.name()
              + " can be read only by joining a stream to it; among several, put the stream first");
    }
  }

  @Override
  public RexNode visitInputRef(RexInputRef input) {
    ScanColumn column = stream.columns().get(input.getIndex());
    return new RexInputRef(read.computeIfAbsent(column, unused -> read.size()), input.getType());
  }

  private void collectPaths(RexNode expression) {
    List<Integer> path = path(expression);
    List<Integer> tested =
        expression instanceof RexCall test
                && (test.isA(SqlKind.IS_NULL) || test.isA(SqlKind.IS_NOT_NULL))
            ? path(test.getOperands().get(0))
            : List.of();
    if (!path.isEmpty()) {
      paths.add(path);
    } else if (!tested.isEmpty()) {
      paths.add(Stream.concat(tested.stream(), Stream.of(FieldSelection.PRESENCE)).toList());
    } else if (expression instanceof RexCall call) {
      call.getOperands().forEach(this::collectPaths);
    }
  }

  /** The declared field that the expression is; empty if it is anything else. */
  private List<Integer> path(RexNode expression) {
    if (expression instanceof RexInputRef input
        && input.getIndex() < stream.stream().columns().size()) {
      return List.of(input.getIndex());
    }
    if (expression instanceof RexCall call && call.getOperator() instanceof FieldOperator field) {
      RexNode struct = call.getOperands().get(0);
      List<Integer> outer = path(struct);
      if (!outer.isEmpty() && struct.getType().isStruct()) {
        return Stream.concat(outer.stream(), Stream.of(field.in(struct.getType()).getIndex()))
            .toList();
      }
    }
    return List.of();
  }
}
