package io.sluice.planner.translate;

import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeFormula;
import io.sluice.core.time.TimeValues;
import io.sluice.planner.analysis.StreamTable;
import io.sluice.planner.catalog.ComputedColumn;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.codegen.CalcCompiler;
import io.sluice.planner.function.ReadTimeOperator;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.planner.runtime.CalcTimeFormula;
import io.sluice.planner.statement.ComputedSyntax;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.Comparator;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Checks and compiles the computed columns of a stream. */
public final class ComputedColumns {
  /** Columns that read one another must not multiply an expression without end. */
  private static final int MOST_NODES = 10_000;

  private ComputedColumns() {}

  /**
   * The next computed column of a stream.
   *
   * @param select the algebra of a SELECT of only its expression, from the stream as it is so far
   */
  public static ComputedColumn define(
      ComputedSyntax syntax, int position, RelNode select, Times times) {
    if (!(select instanceof Project project && project.getInput() instanceof TableScan scan)
        || OverTranslator.anyIn(project.getProjects())) {
      throw refuse("it can read only its own event, with no aggregate or OVER");
    }
    StreamTable table = scan.getTable().unwrapOrThrow(StreamTable.class);
    StreamSchema stream = table.stream();
    TableColumns columns = TableColumns.of(table);
    RexNode value =
        Expressions.resolve(readingTimes(project.getProjects(), times), columns.expressions())
            .get(0);
    if (value.nodeCount() > MOST_NODES) {
      throw refuse("it is too large, with the computed columns that it reads written out");
    }
    for (RexCall call : Expressions.find(List.of(value), RowTranslator::isUnrepeatable)) {
      throw refuse(
          call.getOperator().getName()
              + " would give another value each time that an event is read; use rowtime, or compute"
              + " this in a query");
    }
    boolean isStart = syntax.name().equals(stream.timeField());
    boolean isTime = stream.timeFields().contains(syntax.name());
    if (isTime) {
      value = asTime(value, isStart);
    }
    ScanPruner.Result pruned =
        ScanPruner.prune(new RowSource.Unread(stream, columns.scanned()), List.of(value));
    RexNode own = pruned.expressions().get(0);
    DataType type = SluiceTypeFactory.toSluice(own.getType());
    if (!isTime) {
      // An expression that cannot be compiled is refused now, and not in each query.
      var unused = CalcCompiler.compile(pruned.fields(), List.of(), List.of(own));
      return new ComputedColumn(
          new Field(syntax.name(), type), position, syntax.text(), pruned.fields(), own, null);
    }
    RexNode instant = type.equals(DataType.DATETIME) ? own : readTime(own, times);
    return new ComputedColumn(
        new Field(syntax.name(), DataType.DATETIME),
        position,
        syntax.text(),
        pruned.fields(),
        isStart ? Expressions.ROWTIME : instant,
        formula((PlanNode.Scan) pruned.node(), own));
  }

  /** A CAST of text to DATETIME reads it as the stream would, and so in the stream's zone. */
  private static List<RexNode> readingTimes(List<RexNode> expressions, Times times) {
    return times.agreesWithCasts()
        ? expressions
        : Expressions.replace(
            expressions,
            part ->
                part instanceof RexCall call && isCastOfText(call)
                    ? readTime(readingTimes(call.getOperands(), times).get(0), times)
                    : null);
  }

  private static boolean isCastOfText(RexCall call) {
    return call.isA(SqlKind.CAST)
        && SqlTypeUtil.isTimestamp(call.getType())
        && (SqlTypeUtil.isCharacter(call.getOperands().get(0).getType())
            || SluiceTypeFactory.isAny(call.getOperands().get(0).getType()));
  }

  private static RexNode readTime(RexNode value, Times times) {
    return Expressions.REX.makeCall(new ReadTimeOperator(times), value);
  }

  /** The gate reads text itself, as it alone can tell the two passes of a repeated hour apart. */
  private static RexNode asTime(RexNode value, boolean isStart) {
    if (isStart && !Expressions.find(List.of(value), Expressions.ROWTIME::equals).isEmpty()) {
      throw refuse("it is the stream's TIMESTAMP, so it cannot read rowtime");
    }
    DataType type = SluiceTypeFactory.toSluice(value.getType());
    if (!TimeValues.canRead(type)) {
      throw refuse("it holds a time, so it must give a DATETIME, a number or text, not " + type);
    }
    return value instanceof RexCall call && call.getOperator() instanceof ReadTimeOperator
        ? call.getOperands().get(0)
        : value;
  }

  private static TimeFormula formula(PlanNode.Scan scan, RexNode value) {
    List<ScanColumn> sorted =
        scan.columns().stream().sorted(Comparator.comparing(ScanColumn::origin)).toList();
    List<RexNode> places =
        scan.columns().stream()
            .map(column -> Expressions.input(sorted.indexOf(column), column.field().type()))
            .toList();
    return new CalcTimeFormula(
        new TimeFormula.Inputs(
            names(sorted, ScanColumn.Origin.FIELD),
            !names(sorted, ScanColumn.Origin.DOCUMENT).isEmpty(),
            names(sorted, ScanColumn.Origin.METADATA),
            scan.selection()),
        CalcCompiler.compile(
            new RowSource.Unread(scan.stream(), sorted).fields(),
            List.of(),
            Expressions.resolve(List.of(value), places)));
  }

  private static List<String> names(List<ScanColumn> columns, ScanColumn.Origin origin) {
    return ScanColumn.names(columns, origin).toList();
  }

  private static SluiceException refuse(String problem) {
    return new SluiceException(ErrorCode.INVALID_DEFINITION, problem);
  }
}
