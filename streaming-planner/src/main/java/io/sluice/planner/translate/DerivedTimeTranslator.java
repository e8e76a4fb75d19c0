package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.EventTimeSpec;
import io.sluice.core.time.LatePolicy;
import io.sluice.core.time.TimePolicy;
import io.sluice.planner.catalog.DerivedTime;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.finite.DerivedEvents;
import io.sluice.planner.plan.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;

/** Plans the own time of a derived stream, if it has one. */
final class DerivedTimeTranslator {
  private DerivedTimeTranslator() {}

  /** The columns of the stream's query that are read, when its reader needs these. */
  static ImmutableBitSet needed(StreamSchema stream, ImmutableBitSet read) {
    DerivedTime time = stream.derivedTime();
    return time == null ? read : read.set(placeOfTime(stream));
  }

  /** The rows of the stream, given those of its query. */
  static Relation apply(
      StreamSchema stream, Relation query, ImmutableBitSet needed, boolean finite) {
    DerivedTime time = stream.derivedTime();
    if (time == null) {
      return query;
    }
    int place = placeOfTime(stream);
    Relation closed = WindowTranslator.close(query);
    Traits traits = closed.source().traits();
    traits.refuseChanging(SqlParserPos.ZERO, "A derived stream with a TIMESTAMP");
    OperatorInputs inputs = new OperatorInputs();
    RexNode selected = closed.columns().get(place);
    List<RexNode> columns =
        new ArrayList<>(
            inputs.carry(
                Expressions.onlyNeeded(closed.columns(), needed.clear(place)),
                expression -> false));
    // A time that is adjusted must not move the other columns that read the same value.
    List<RexNode> carried = new ArrayList<>(inputs.columns());
    if (time.policy().latePolicy() == LatePolicy.ADJUST || !carried.contains(selected)) {
      carried.add(selected);
    }
    int column = carried.lastIndexOf(selected);
    RowSource.Planned rows = closed.compute(carried).eachEventOnce();
    boolean arrivesAtStart =
        rows.node()
                .drivingScans()
                .allMatch(scan -> scan.stream().time() != null && scan.stream().timeField() == null)
            && traits.time().field() == null;
    if (!arrivesAtStart && time.policy().idleTimeout() != TimePolicy.OFF) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "IDLE_TIMEOUT on the derived stream %s needs input on processing time, which brings it the clock; take TIMESTAMP off the streams that it reads"
              .formatted(stream.name()));
    }
    List<Field> fields = new ArrayList<>(rows.fields());
    Field declared = stream.columns().get(place);
    fields.set(column, new Field(declared.name(), fields.get(column).type()));
    EventTimeSpec spec =
        new EventTimeSpec(
            stream.name(),
            List.copyOf(fields),
            column,
            time.policy(),
            time.times(),
            arrivesAtStart);
    boolean isNumber = declared.type().kind().isInteger();
    columns.set(
        place, isNumber ? new RexInputRef(column, selected.getType()) : Expressions.ROWTIME);
    return Relation.of(
        new RowSource.Planned(
            finite
                ? new PlanNode.Finite(new DerivedEvents(spec), List.of(rows.node()))
                : rows.feeding(spec),
            fields,
            isNumber ? Map.of(column, ColumnRole.TIME) : Map.of(),
            Traits.of(requireNonNull(stream.time()))),
        columns);
  }

  private static int placeOfTime(StreamSchema stream) {
    return Lists.transform(stream.columns(), Field::name).indexOf(stream.timeField());
  }
}
