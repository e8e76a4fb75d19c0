package io.sluice.planner.plan;

import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/**
 * A query, ready to run.
 *
 * @param streams those that its text names, which may be derived from the ones it scans
 */
public record Plan(List<Field> columns, PlanNode root, List<StreamSchema> streams)
    implements Serializable {
  /** This plan for a reader that knows columns only by name: a repeated {@code x} is {@code x0}. */
  public Plan withDistinctNames() {
    List<String> names =
        SqlValidatorUtil.uniquify(columns.stream().map(Field::name).toList(), false);
    return new Plan(
        IntStream.range(0, names.size())
            .mapToObj(index -> new Field(names.get(index), columns.get(index).type()))
            .toList(),
        root,
        streams);
  }

  /** This plan as IRSTREAM gives it to a reader that sees no marks on rows. */
  public Plan withOperationColumn() {
    return new Plan(
        Stream.concat(Stream.of(ChangeSelectionSpec.OPERATION), columns.stream()).toList(),
        new PlanNode.Step(ChangeSelectionSpec.IRSTREAM, List.of(root)),
        streams);
  }

  /** One line for each node, under the node that it feeds. */
  public List<String> explain() {
    List<String> lines = new ArrayList<>();
    explain(root, "", lines);
    return lines;
  }

  private static void explain(PlanNode node, String indent, List<String> lines) {
    if (node instanceof PlanNode.Step step) {
      lines.add(indent + step.operator().explain());
    } else if (node instanceof PlanNode.Finite finite) {
      lines.add(indent + finite.operator().explain());
    } else if (node instanceof PlanNode.Scan scan) {
      lines.add(
          "%sScan %s(%s) on %s"
              .formatted(
                  indent,
                  scan.stream().displayName(),
                  scan.columns().stream().map(ScanColumn::label).collect(Collectors.joining(", ")),
                  scan.stream().timeField() == null
                      ? "processing time"
                      : "event time " + scan.stream().timeField()));
    } else if (node instanceof PlanNode.Values values) {
      lines.add(
          indent
              + "Values: "
              + values.rows().size()
              + (values.rows().size() == 1 ? " row" : " rows"));
    }
    node.inputs().forEach(input -> explain(input, indent + "  ", lines));
  }
}
