package io.sluice.core.lookup;

import io.sluice.core.join.Join;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins each row with what a table holds for its key at that moment. Output: the columns of {@code
 * join}, whose left side is the input and whose right side is the table. Rows keep their order,
 * lifetime and marks.
 *
 * @param join INNER or LEFT
 * @param inputRemovals whether the input may hold removals; if so, each row's answer is kept until
 *     it leaves, so that a removal takes back just what was given
 * @param summary what takes the place of a row's partners, if anything
 */
public record LookupSpec(
    String table, Join join, boolean inputRemovals, @Nullable PartnerSummary summary)
    implements OperatorSpec {
  public LookupSpec(String table, Join join, boolean inputRemovals) {
    this(table, join, inputRemovals, null);
  }

  public LookupSpec giving(PartnerSummary newSummary) {
    return new LookupSpec(table, join, inputRemovals, newSummary);
  }

  /** The columns that follow those of the input. */
  List<Field> partnerFields() {
    return summary == null ? join.right() : summary.fields();
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new LookupOperator(this, context, output);
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    List<ColumnLineage> key = rows.columns(join.leftKeys());
    List<ColumnLineage> columns = new ArrayList<>(rows.columns());
    for (Field field : join.right()) {
      columns.add(
          ColumnLineage.of(field.type(), table, key)
              .part(field.type(), table + "." + field.name()));
    }
    if (summary != null) {
      columns = summary.describe(rows, columns);
    }
    return inputRemovals
        ? StateDescriptor.of("lookup", 1, inputs)
            .with("table", table)
            .with("columns", columns)
            .with("key", join.leftKeys(), join.rightKeys())
            .giving(Stream.concat(join.left().stream(), partnerFields().stream()).toList())
        : rows.withColumns(columns);
  }

  @Override
  public Sharding sharding() {
    return inputRemovals ? Sharding.WHOLE : Sharding.any(Sharding.leading(join.left()));
  }

  @Override
  public String explain() {
    return "Lookup %s in %s by %s"
            .formatted(join.type(), table, Keys.names(join.right(), join.rightKeys()))
        + PartnerSummary.explain(summary);
  }
}
