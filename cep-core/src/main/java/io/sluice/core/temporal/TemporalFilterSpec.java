package io.sluice.core.temporal;

import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Derivation;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a condition on the wall clock true: a row enters when it begins to hold, and leaves when it
 * stops. With {@code flags}, a row is replaced whenever one of those changes. It runs only in a
 * view, whose host tells it the time before any row, and gives it {@link TimedTable}s. The clock
 * outlasts the input, so its output never ends.
 *
 * @param inputChanges whether rows leave its input, other than by a correction
 * @param eventTime the input column that orders its rows by time, if they have one. The clock gives
 *     them in another order.
 * @param flags the BOOLEAN columns that follow the input's in the output
 * @param tests the structure of the condition or the flags, over the input and then the time
 */
public record TemporalFilterSpec(
    List<Field> input,
    boolean inputChanges,
    @Nullable Integer eventTime,
    ClockCondition condition,
    List<Field> flags,
    List<Derivation> tests,
    String explain)
    implements OperatorSpec {
  private static final Field TIME = new Field("CURRENT_TIMESTAMP", DataType.DATETIME);

  /** The columns that a condition on these reads. */
  public static List<Field> withTime(List<Field> input) {
    return Stream.concat(input.stream(), Stream.of(TIME)).toList();
  }

  public List<Field> outputFields() {
    return Stream.concat(input.stream(), flags.stream()).toList();
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new TemporalFilterOperator(this, context, output);
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    List<ColumnLineage> read = new ArrayList<>(inputs.get(0).columns());
    read.add(ColumnLineage.of(TIME.type(), "#now"));
    return StateDescriptor.of("temporal-filter", 1, inputs)
        .with("columns", inputs.get(0).columns())
        .with("tests", tests.stream().map(test -> test.of(read, DataType.BOOLEAN)).toList())
        .giving(outputFields());
  }

  /** Each row is judged by itself. */
  @Override
  public Sharding sharding() {
    return Sharding.any(Sharding.leading(input));
  }
}
