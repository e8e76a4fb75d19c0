package io.sluice.planner.runtime;

import io.sluice.core.layout.Derivation;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.operator.StatelessSpec;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Filters rows and computes columns in one compiled loop.
 *
 * @param copied for each output column, the input column that it is, or {@link #COMPUTED}
 * @param sources as {@code copied}, but also for an output that is an input which the loop only
 *     checks
 * @param withNulls the loop for any batch
 * @param withoutNulls a faster loop for a batch that has no NULL in the columns {@code read}
 * @param derivations one for each output column
 * @param mayRunLong whether a row may take far longer than its size suggests
 * @param isRepeatable false if it draws random numbers
 */
public record CalcSpec(
    List<Field> inputs,
    List<DataType> outputs,
    List<Integer> copied,
    List<Integer> sources,
    List<Integer> read,
    ProgramSource withNulls,
    ProgramSource withoutNulls,
    List<KeyTest> keyTests,
    ScanConditions scanConditions,
    List<Derivation> conditions,
    List<Derivation> derivations,
    boolean mayRunLong,
    boolean isRepeatable,
    String explain)
    implements StatelessSpec {
  /** An input that only tells the sets of a ROLLUP apart, and is not shown with a row error. */
  public static final Field GROUPING_SET = new Field("GROUPING()", DataType.INTEGER);

  public static final int COMPUTED = Sharding.NO_ORIGIN;

  public boolean filters() {
    return !conditions.isEmpty();
  }

  /** Tests of its input's columns. A row that fails one makes no difference to the query's rows. */
  public ScanFilter scanFilter(OperatorContext context) {
    return scanConditions.isEmpty()
        ? ScanFilter.NONE
        : scanConditions.toFilter(context.runValues());
  }

  /** Whether it gives every row, and only picks columns. */
  public boolean onlyCopies() {
    return !filters() && !copied.contains(COMPUTED);
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return create(true, context, output);
  }

  /** Unless it is {@code timed}, its batches have only their values. */
  public Operator create(boolean timed, OperatorContext context, Receiver output) {
    return new CalcOperator(this, timed, context, output);
  }

  @Override
  public Lineage describe(List<Lineage> below) {
    Lineage rows = below.get(0);
    return rows.filteredBy(
            conditions.stream().map(test -> test.of(rows.columns(), DataType.BOOLEAN)).toList())
        .withColumns(
            IntStream.range(0, outputs.size())
                .mapToObj(column -> derivations.get(column).of(rows.columns(), outputs.get(column)))
                .toList());
  }

  @Override
  public Sharding sharding() {
    return Sharding.any(Sharding.picked(copied));
  }
}
