package io.sluice.core.result;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowSelector;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.spi.Field;
import io.sluice.core.state.ValueKey;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Esper's DISTINCT: within one update, a row is given once as entering and once as leaving. Nothing
 * is remembered from one update to the next.
 */
public record DistinctUpdatesSpec(List<Field> fields) implements OperatorSpec {
  @Override
  public Operator create(OperatorContext context, Receiver receiver) {
    return new SingleInputOperator(receiver) {
      private final RowSelector selector = new RowSelector();
      private Set<ValueKey> given = new HashSet<>();

      @Override
      public void accept(Batch batch) {
        Batch distinct = selector.filter(batch, row -> isNew(batch, row));
        if (distinct.size() > 0) {
          output.accept(distinct);
        }
      }

      private boolean isNew(Batch batch, int row) {
        if (!batch.continuesUpdate(row)) {
          given = new HashSet<>();
        }
        return given.add(
            new ValueKey(List.of(batch.isRemoval(row), batch.rows().box(row, fields))));
      }
    };
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return inputs.get(0);
  }

  @Override
  public String explain() {
    return "Distinct within each update";
  }
}
