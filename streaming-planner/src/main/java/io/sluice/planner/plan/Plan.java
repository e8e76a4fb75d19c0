package io.sluice.planner.plan;

import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.ColumnOrigin;
import io.sluice.planner.catalog.ResultTime;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.runtime.CalcSpec;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/**
 * A query, ready to run.
 *
 * @param streams those that its text names, which may be derived from the ones it scans
 * @param changing whether rows may leave the result
 * @param origins one for each column
 */
public record Plan(
    List<Field> columns,
    PlanNode root,
    List<StreamSchema> streams,
    boolean changing,
    List<ColumnOrigin> origins,
    ResultTime time)
    implements Serializable {
  public Plan(List<Field> columns, PlanNode root, List<StreamSchema> streams, boolean changing) {
    this(
        columns,
        root,
        streams,
        changing,
        Collections.nCopies(columns.size(), ColumnOrigin.NONE),
        ResultTime.NONE);
  }

  public Plan withTime(ResultTime known) {
    return new Plan(columns, root, streams, changing, origins, known);
  }

  public Plan withOrigins(List<ColumnOrigin> known) {
    return new Plan(columns, root, streams, changing, known, time);
  }

  /** This plan for a reader that knows columns only by name: a repeated {@code x} is {@code x0}. */
  public Plan withDistinctNames() {
    return withNames(SqlValidatorUtil.uniquify(columns.stream().map(Field::name).toList(), false));
  }

  public Plan withNames(List<String> names) {
    return new Plan(
        IntStream.range(0, names.size())
            .mapToObj(index -> new Field(names.get(index), columns.get(index).type()))
            .toList(),
        root,
        streams,
        changing,
        origins,
        time);
  }

  /** This plan as IRSTREAM gives it to a reader that sees no marks on rows. */
  public Plan withOperationColumn() {
    return new Plan(
        Stream.concat(Stream.of(ChangeSelectionSpec.OPERATION), columns.stream()).toList(),
        new PlanNode.Step(ChangeSelectionSpec.IRSTREAM, List.of(root)),
        streams,
        false,
        Stream.concat(Stream.of(ColumnOrigin.NONE), origins.stream()).toList(),
        ResultTime.NONE);
  }

  /** This plan with one more operator, which leaves the columns as they are. */
  public Plan through(OperatorSpec operator) {
    return new Plan(
        columns, new PlanNode.Step(operator, List.of(root)), streams, changing, origins, time);
  }

  public List<PlanNode.Scan> scans() {
    return root.scans();
  }

  /** In the order of a {@link Pipeline}'s inputs, equal ones too. */
  public Stream<PlanNode.Scan> everyScan() {
    return nodes(root).filter(PlanNode.Scan.class::isInstance).map(PlanNode.Scan.class::cast);
  }

  public boolean has(Class<? extends OperatorSpec> operator) {
    return operators().anyMatch(operator::isInstance);
  }

  /**
   * A view that an operator which uses time or order reads, directly or not, with no window cut
   * from it.
   */
  public Optional<StreamSchema> viewReadInTime() {
    return nodes(root)
        .filter(node -> node instanceof PlanNode.Step step && step.operator().usesTime())
        .flatMap(PlanNode::drivingScans)
        .map(PlanNode.Scan::stream)
        .filter(StreamSchema::isRelation)
        .findFirst();
  }

  /** One line for each node, under the node that it feeds. */
  public List<String> explain() {
    return explain(root, Stage::keyNames);
  }

  /** As {@link #explain()}, with the given line for each stage. */
  public static List<String> explain(PlanNode root, Function<Stage, String> stages) {
    List<String> lines = new ArrayList<>();
    explain(root, "", stages, lines);
    return lines;
  }

  public long nodeCount() {
    return nodes(root).count();
  }

  public Stream<OperatorSpec> operators() {
    return nodes(root)
        .filter(PlanNode.Step.class::isInstance)
        .map(node -> ((PlanNode.Step) node).operator());
  }

  private static Stream<PlanNode> nodes(PlanNode node) {
    return Stream.concat(Stream.of(node), node.inputs().stream().flatMap(Plan::nodes));
  }

  private static void explain(
      PlanNode node, String indent, Function<Stage, String> stages, List<String> lines) {
    if (node instanceof PlanNode.Step step) {
      lines.add(indent + step.operator().explain());
    } else if (node instanceof PlanNode.Exchange exchange) {
      lines.add(indent + stages.apply(exchange.from()));
    } else if (node instanceof PlanNode.Finite finite) {
      lines.add(indent + finite.operator().explain());
    } else if (node instanceof PlanNode.Scan scan) {
      lines.add(
          "%sScan %s(%s)%s"
              .formatted(
                  indent,
                  scan.stream().displayName(),
                  scan.columns().stream().map(ScanColumn::label).collect(Collectors.joining(", ")),
                  timeOf(scan.stream())));
    } else if (node instanceof PlanNode.Values values) {
      lines.add(
          indent
              + "Values: "
              + values.rows().size()
              + (values.rows().size() == 1 ? " row" : " rows"));
    }
    node.inputs().forEach(input -> explain(input, indent + "  ", stages, lines));
    if (node instanceof PlanNode.Step step
        && step.operator() instanceof CalcSpec calc
        && step.inputs().get(0) instanceof PlanNode.Scan
        && !calc.scanConditions().isEmpty()) {
      int scan = lines.size() - 1;
      lines.set(
          scan, lines.get(scan) + ", reading only " + calc.scanConditions().explain(calc.inputs()));
    }
  }

  private static String timeOf(StreamSchema stream) {
    if (stream.time() == null) {
      return "";
    }
    return stream.timeField() == null
        ? " on processing time"
        : " on event time " + stream.timeField();
  }
}
