package io.sluice.planner.translate;

import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import io.sluice.core.time.SkipEndEdgesSpec;
import io.sluice.core.window.ColumnTime;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.catalog.ViewSchema;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Rows that exist as batches: what a {@link Relation}'s expressions are computed from. */
sealed interface RowSource {
  List<Field> fields();

  ColumnRole role(int column);

  /** How a column follows the time, where its role does not say so. */
  @Nullable ColumnTime time(int column);

  Traits traits();

  /** The output of a plan node. Columns that {@code roles} lacks have none. */
  record Planned(
      PlanNode node,
      List<Field> fields,
      Map<Integer, ColumnRole> roles,
      Traits traits,
      Map<Integer, ColumnTime> times)
      implements RowSource {
    Planned(PlanNode node, List<Field> fields, Map<Integer, ColumnRole> roles, Traits traits) {
      this(node, fields, roles, traits, Map.of());
    }

    @Override
    public @Nullable ColumnTime time(int column) {
      return times.get(column);
    }

    @Override
    public ColumnRole role(int column) {
      return roles.getOrDefault(column, ColumnRole.NONE);
    }

    /** Feeds these rows to an operator that leaves their columns as they are. */
    Planned through(OperatorSpec operator) {
      return new Planned(feeding(operator), fields, roles, traits, times);
    }

    /** Without the end edges, which repeat their events. */
    Planned eachEventOnce() {
      return traits.lifetimes() ? through(new SkipEndEdgesSpec()) : this;
    }

    boolean hasDataWindow() {
      return hasDataWindow(node);
    }

    /** The STATE_TTL for what is made of these rows: none, if a data window says when they go. */
    long ttl(long asked) {
      return traits.changing() && hasDataWindow() ? StateTtl.FOREVER : asked;
    }

    private static boolean hasDataWindow(PlanNode node) {
      return node instanceof PlanNode.Step step
          && (step.operator() instanceof DataWindowSpec
              || step.operator() instanceof SlidingAggregateSpec
              || UnidirectionalJoins.rowInputs(step).stream().anyMatch(Planned::hasDataWindow));
    }

    PlanNode feeding(OperatorSpec operator) {
      return new PlanNode.Step(operator, List.of(node));
    }
  }

  /**
   * A stream, for as long as it is not yet known which of its columns are read.
   *
   * @param finite whether its present rows are read, and not its changes
   * @param pushed see {@link Pushdown}
   */
  record Unread(StreamSchema stream, List<ScanColumn> columns, boolean finite, List<RexNode> pushed)
      implements RowSource {
    Unread(StreamSchema stream, List<ScanColumn> columns) {
      this(stream, columns, false, List.of());
    }

    Unread skipping(List<RexNode> conditions) {
      return new Unread(stream, columns, finite, conditions);
    }

    @Override
    public List<Field> fields() {
      return columns.stream()
          .map(column -> new Field(column.label(), column.field().type()))
          .toList();
    }

    @Override
    public ColumnRole role(int column) {
      ScanColumn read = columns.get(column);
      String name = read.origin() == ScanColumn.Origin.FIELD ? read.field().name() : "";
      if (name.equalsIgnoreCase(stream.timeField())) {
        return ColumnRole.TIME;
      }
      StreamTime time = traits().time();
      return time.eventModel() == EventModel.EDGE && name.equalsIgnoreCase(time.endField())
          ? ColumnRole.EDGE_END
          : ColumnRole.NONE;
    }

    @Override
    public @Nullable ColumnTime time(int column) {
      ViewSchema view = stream.view();
      return view == null
          ? null
          : view.time().columns().get(stream.columns().indexOf(columns.get(column).field()));
    }

    @Override
    public Traits traits() {
      ViewSchema view = stream.view();
      if (view == null) {
        return Traits.of(Objects.requireNonNullElse(stream.time(), StreamTime.PROCESSING));
      }
      return Traits.of(StreamTime.withoutField(view.time().zone())).points(!finite);
    }
  }
}
